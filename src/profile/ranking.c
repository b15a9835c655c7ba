#include "profile/ranking.h"

#include "base/text.h"
#include <inttypes.h>

void sm_ranking_free(struct sm_ranking *ranking)
{
	sm_strings_free(&ranking->names);
	sm_vec_free(&ranking->ranks);
}

static struct sm_error *rank_named(struct sm_ranking *self, const char *name, const char *binary,
				   uint32_t *ret)
{
	name = *name ? name : "[unknown]";
	if (self->rename)
		SM_TRY(self->rename(self->context, &name));
	SM_TRY(sm_strings_intern(&self->names, sm_text_of(name), ret));
	if (--*ret == self->ranks.count)
		SM_TRY_ALLOC(sm_vec_push(
			&self->ranks,
			(struct sm_rank){ sm_strings_get(&self->names, *ret + 1).chars, binary }));
	struct sm_rank *rank = &self->ranks.items[*ret];
	rank->binary = rank->binary && strcmp(rank->binary, binary) == 0 ? binary : NULL;
	return NULL;
}

static struct sm_error *rank_address(struct sm_ranking *self, const struct sm_location *location,
				     const char *binary, uint32_t *ret)
{
	SM_AUTO_FREE char *name = sm_format("%s+0x%" PRIx64, binary, location->key.position);
	SM_TRY_ALLOC(name);
	SM_TRY(rank_named(self, name, binary, ret));
	self->ranks.items[*ret].location = location;
	return NULL;
}

/* Code with no source, or with no address, goes by the next best thing that it has. */
static struct sm_error *find_rank(struct sm_ranking *self, const struct sm_location *location,
				  uint32_t line, uint32_t *ret)
{
	const struct sm_profile *profile = self->profile;
	const struct sm_function_key *function = sm_function_at(profile, location, line);
	const char *name = sm_string_of(profile, function->name),
		   *source = sm_string_of(profile, function->source),
		   *binary = sm_binary_name(profile, location->key.file);
	uint32_t number = profile->lines.items[location->first_line + line].number;

	if (self->by == SM_BY_LINE && *source && number) {
		SM_AUTO_FREE char *place = sm_format("%s:%u", source, number);
		SM_TRY_ALLOC(place);
		return rank_named(self, place, binary, ret);
	}
	if (self->by == SM_BY_ADDRESS && *binary)
		return rank_address(self, location, binary, ret);
	if ((self->by != SM_BY_FILE && self->by != SM_BY_BINARY) ||
	    profile->files.items[location->key.file].key.kind == SM_FILE_NONE)
		return rank_named(self, name, binary, ret);
	return rank_named(self, self->by == SM_BY_FILE && *source ? source : binary, binary, ret);
}

static struct sm_error *choose(void *context, const struct sm_location *location, uint32_t line,
			       uint32_t *ret)
{
	struct sm_ranking *self = context;
	*ret = SM_NO_FRAME;
	if (self->by == SM_BY_ADDRESS && line)
		return NULL;
	uint32_t rank;
	SM_TRY(find_rank(self, location, line, &rank));
	bool is_inlined =
		self->by == SM_BY_FUNCTION && sm_line_is_inlined(self->profile, location, line);
	self->has_inlined |= is_inlined;
	*ret = rank << 1 | is_inlined;
	return NULL;
}

struct sm_error *sm_ranking_make_tree(struct sm_ranking *self, const struct sm_profile *profile,
				      const struct sm_value_view *view, struct sm_call_tree *ret)
{
	self->profile = profile;
	return sm_call_tree_build(profile, view, choose, self, ret);
}

struct sm_error *sm_ranking_add_nodes(struct sm_ranking *self, enum sm_side side,
				      const struct sm_call_tree *tree, uint32_t *ranks)
{
	for (size_t id = 1; id < tree->nodes.count; id++)
		if (ranks[id] != SM_NO_FRAME)
			self->ranks.items[ranks[id]].self[side] += tree->values.items[id].self;
	SM_TRY(sm_call_tree_keep_outermost(tree, ranks, self->ranks.count));
	for (size_t id = 1; id < tree->nodes.count; id++)
		if (ranks[id] != SM_NO_FRAME)
			self->ranks.items[ranks[id]].total[side] += tree->values.items[id].total;
	return NULL;
}

struct sm_error *sm_ranking_add_tree(struct sm_ranking *self, enum sm_side side,
				     const struct sm_call_tree *tree)
{
	SM_AUTO_FREE uint32_t *ranks = sm_new_array(tree->nodes.count, sizeof(*ranks));
	SM_TRY_ALLOC(ranks);
	for (size_t id = 1; id < tree->nodes.count; id++)
		ranks[id] = sm_rank_of_frame(tree->nodes.items[id].key.frame);
	return sm_ranking_add_nodes(self, side, tree, ranks);
}

static struct sm_error *add_threads(struct sm_ranking *self, enum sm_side side,
				    const struct sm_value_view *view)
{
	const struct sm_profile *profile = self->profile;
	for (size_t id = 0; id < profile->samples.count; id++) {
		uint32_t rank;
		SM_TRY(rank_named(
			self,
			sm_string_of(profile,
				     profile->contexts.items[profile->samples.items[id].context]
					     .key.thread_name),
			"", &rank));
		self->ranks.items[rank].total[side] = self->ranks.items[rank].self[side] +=
			sm_value_of(profile, view, id);
	}
	return NULL;
}

struct sm_error *sm_ranking_add(struct sm_ranking *self, enum sm_side side,
				const struct sm_profile *profile, const struct sm_value_view *view)
{
	SM_GUARD(sm_call_tree_free) struct sm_call_tree tree = { 0 };
	self->profile = profile;
	if (self->by == SM_BY_THREAD)
		return add_threads(self, side, view);
	SM_TRY(sm_ranking_make_tree(self, profile, view, &tree));
	return sm_ranking_add_tree(self, side, &tree);
}
