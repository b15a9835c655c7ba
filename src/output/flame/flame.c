#include "output/flame/flame.h"

void sm_flame_free(struct sm_flame *flame)
{
	sm_strings_free(&flame->strings);
	sm_table_free(&flame->frames);
	sm_table_free(&flame->tree);
	sm_vec_free(&flame->nodes);
	sm_vec_free(&flame->baseline_nodes);
	sm_comparison_free(&flame->sides);
}

static struct sm_error *copy(struct sm_flame *self, sm_string *id)
{
	return sm_strings_intern(&self->strings, sm_strings_get(&self->adding->strings, *id), id);
}

static struct sm_error *choose(void *context, const struct sm_location *location, uint32_t line,
			       uint32_t *ret)
{
	struct sm_flame *self = context;
	const struct sm_profile *profile = self->adding;
	const struct sm_function_key *function = sm_function_at(profile, location, line);
	if (sm_strings_find(&self->sides.thread_frames,
			    sm_strings_get(&profile->strings, function->name))) {
		*ret = SM_NO_FRAME;
		return NULL;
	}
	struct sm_flame_key found = { function->name,
				      profile->files.items[location->key.file].key.path,
				      function->source, sm_code_kind_of(profile, location),
				      sm_line_is_inlined(profile, location, line) };
	SM_TRY(copy(self, &found.name));
	SM_TRY(copy(self, &found.binary));
	SM_TRY(copy(self, &found.source));
	struct sm_flame_key key =
		self->matches_by_name ? (struct sm_flame_key){ found.name } : found;
	size_t known = self->frames.count;
	struct sm_flame_frame *frame = sm_table_put(&self->frames, &key);
	SM_TRY_ALLOC(frame);
	*ret = sm_table_id(&self->frames, frame);
	uint32_t number = function->start_line
				  ? function->start_line
				  : profile->lines.items[location->first_line + line].number;
	if (*ret == known)
		*frame = (struct sm_flame_frame){ key, found.binary, found.source, number,
						  found.kind };
	return NULL;
}

struct sm_error *sm_flame_build(const struct sm_profile *profile, const struct sm_write_opts *opts,
				struct sm_flame *ret)
{
	if (opts->baseline)
		SM_TRY(sm_compare(opts->baseline, profile, opts->event, opts->weight,
				  opts->normalize, &ret->sides));
	ret->matches_by_name = opts->baseline;
	ret->adding = profile;
	SM_TRY(sm_tree_add(&ret->tree, profile, choose, ret, &ret->nodes));
	ret->adding = opts->baseline;
	return opts->baseline
		       ? sm_tree_add(&ret->tree, opts->baseline, choose, ret, &ret->baseline_nodes)
		       : NULL;
}

const char *sm_flame_title(const struct sm_profile *profile, const struct sm_write_opts *opts)
{
	return opts->title ? opts->title : sm_profile_title(profile);
}
