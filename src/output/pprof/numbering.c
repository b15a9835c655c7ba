#include "output/pprof/numbering.h"

static struct sm_error *init(struct sm_renumbering *renumbering, size_t count)
{
	SM_TRY_ALLOC(renumbering->new_ids = sm_new_array(count, sizeof(*renumbering->new_ids)));
	SM_TRY_ALLOC(sm_vec_reserve(&renumbering->used, count));
	return NULL;
}

static void use(struct sm_renumbering *renumbering, uint32_t id)
{
	if (renumbering->new_ids[id])
		return;
	renumbering->used.items[renumbering->used.count++] = id;
	renumbering->new_ids[id] = (uint32_t)renumbering->used.count;
}

/* For strings and mappings, where 0 means none in the profile and in the file. */
static void use_if_any(struct sm_renumbering *renumbering, uint32_t id)
{
	if (id)
		use(renumbering, id);
}

static struct sm_error *use_labels(const struct sm_profile *profile, struct sm_renumbering *strings)
{
	if (!profile->label_sets.texts.count)
		return NULL;
	SM_AUTO_FREE bool *seen = sm_new_array(profile->contexts.count, sizeof(*seen));
	SM_TRY_ALLOC(seen);
	sm_for_each(sample, &profile->samples) {
		size_t count;
		const struct sm_label *labels = sm_labels_of(profile, sample->context, &count);
		for (size_t i = 0; i < count && !seen[sample->context]; i++) {
			use_if_any(strings, labels[i].key);
			use_if_any(strings, labels[i].text);
			use_if_any(strings, labels[i].unit);
		}
		seen[sample->context] = true;
	}
	return NULL;
}

struct sm_error *sm_pprof_number(const struct sm_profile *profile, struct sm_pprof_numbering *ret)
{
	*ret = (struct sm_pprof_numbering){ 0 };
	struct sm_renumbering *strings = &ret->strings;
	SM_TRY(init(strings, sm_strings_count(&profile->strings)));
	SM_TRY(init(&ret->mappings, profile->mappings.count));
	SM_TRY(init(&ret->functions, profile->functions.count));

	/* pprof takes the first mapping for the program. */
	use_if_any(&ret->mappings, profile->main_mapping);
	sm_for_each(location, &profile->locations) {
		use_if_any(&ret->mappings, location->mapping);
		for (uint32_t i = 0; i < sm_pprof_line_count(profile, location); i++)
			use(&ret->functions,
			    profile->lines.items[location->first_line + i].function);
	}

	sm_for_each(column, &profile->columns) {
		use_if_any(strings, column->name);
		use_if_any(strings, column->whole_unit);
	}
	sm_for_each(comment, &profile->comments)
		use_if_any(strings, comment->key);
	sm_for_each(id, &ret->mappings.used) {
		use_if_any(strings, sm_file_of(profile, *id)->key.path);
		use_if_any(strings, sm_file_of(profile, *id)->key.build_id);
	}
	sm_for_each(id, &ret->functions.used) {
		const struct sm_function_key *function = &profile->functions.items[*id].key;
		use_if_any(strings, function->name);
		use_if_any(strings, function->system_name);
		use_if_any(strings, function->source);
	}
	return use_labels(profile, strings);
}

static void free_renumbering(struct sm_renumbering *renumbering)
{
	free(renumbering->new_ids);
	sm_vec_free(&renumbering->used);
}

void sm_pprof_numbering_free(struct sm_pprof_numbering *numbering)
{
	free_renumbering(&numbering->strings);
	free_renumbering(&numbering->mappings);
	free_renumbering(&numbering->functions);
}
