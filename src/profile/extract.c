#include "profile/extract.h"

#include "profile/part.h"
#include "profile/seal.h"

struct copied_location {
	uint32_t key; /* in the source */
	uint32_t id_plus_one;
};

struct copier {
	const struct sm_profile *from;
	struct sm_profile *to;
	/* A table and not an array, so that a small part of a large profile is quick to copy. */
	SM_TABLE(struct copied_location) locations;
	struct sm_ids frames;
	SM_VEC(struct sm_label) labels;
};

static void free_copier(struct copier *copier)
{
	sm_profile_free(copier->to);
	sm_table_free(&copier->locations);
	sm_vec_free(&copier->frames);
	sm_vec_free(&copier->labels);
}

/* Like the other copy_*() functions, turns an id of the source into one of the copy. */
static struct sm_error *copy_string(struct copier *copier, sm_string *id)
{
	return sm_strings_intern(&copier->to->strings, sm_strings_get(&copier->from->strings, *id),
				 id);
}

static struct sm_error *copy_mapping(struct copier *copier, uint32_t *id)
{
	struct sm_mapping mapping = copier->from->mappings.items[*id];
	struct sm_file file = *sm_file_of(copier->from, *id);
	SM_TRY(copy_string(copier, &file.key.path));
	SM_TRY(copy_string(copier, &file.key.build_id));
	struct sm_file *new_file = sm_table_put(&copier->to->files, &file.key);
	SM_TRY_ALLOC(new_file);
	*new_file = file;

	mapping.key.file = sm_table_id(&copier->to->files, new_file);
	struct sm_mapping *new_mapping = sm_table_put(&copier->to->mappings, &mapping.key);
	SM_TRY_ALLOC(new_mapping);
	*new_mapping = mapping;
	*id = sm_table_id(&copier->to->mappings, new_mapping);
	return NULL;
}

static struct sm_error *copy_location(struct copier *copier, uint32_t *id)
{
	const struct sm_location *location = &copier->from->locations.items[*id];
	if (!location->key.file) {
		*id = (uint32_t)location->key.position;
		return NULL;
	}
	struct copied_location *copied = sm_table_put(&copier->locations, id);
	SM_TRY_ALLOC(copied);
	if (copied->id_plus_one) {
		*id = copied->id_plus_one - 1;
		return NULL;
	}

	uint32_t mapping = location->mapping;
	SM_TRY(copy_mapping(copier, &mapping));
	SM_TRY(sm_profile_add_variant(copier->to, mapping, location->key.position,
				      location->key.variant, id));
	copied->id_plus_one = *id + 1;
	if (copier->to->locations.items[*id].line_count)
		return NULL; /* two files of the source turned out to be one */
	for (uint32_t i = 0; i < location->line_count; i++) {
		struct sm_function_key function = *sm_function_at(copier->from, location, i);
		SM_TRY(copy_string(copier, &function.name));
		SM_TRY(copy_string(copier, &function.system_name));
		SM_TRY(copy_string(copier, &function.source));
		uint32_t number = copier->from->lines.items[location->first_line + i].number;
		SM_TRY(sm_profile_add_line(copier->to, *id, function, number));
	}
	return NULL;
}

static struct sm_error *copy_stack(struct copier *copier, uint32_t *id)
{
	struct sm_ids *frames = &copier->frames;
	SM_TRY(sm_stacks_get(&copier->from->stacks, *id, frames));
	sm_for_each(frame, frames)
		SM_TRY(copy_location(copier, frame));
	return sm_stacks_intern(&copier->to->stacks, frames->items, frames->count, NULL, id);
}

static struct sm_error *copy_context(struct copier *copier, uint32_t *id)
{
	struct sm_context_key context = copier->from->contexts.items[*id].key;
	size_t count;
	const struct sm_label *labels = sm_labels_of(copier->from, *id, &count);
	copier->labels.count = 0;
	SM_TRY_ALLOC(sm_vec_append(&copier->labels, labels, count));
	sm_for_each(label, &copier->labels) {
		SM_TRY(copy_string(copier, &label->key));
		SM_TRY(copy_string(copier, &label->text));
		SM_TRY(copy_string(copier, &label->unit));
	}
	SM_TRY(copy_string(copier, &context.thread_name));
	context.part_plus_one = copier->to->parts.count ? context.part_plus_one : 0;
	return sm_profile_add_context(copier->to, context, copier->labels.items, count, id);
}

static struct sm_error *copy_samples(struct copier *copier, const struct sm_ids *samples)
{
	const struct sm_profile *from = copier->from;
	sm_for_each(old_id, samples) {
		struct sm_sample sample = from->samples.items[*old_id];
		uint32_t id;
		SM_TRY(copy_stack(copier, &sample.stack));
		SM_TRY(copy_context(copier, &sample.context));
		SM_TRY(sm_profile_add_sample(copier->to, sample, &id));
		for (size_t i = 0; i < from->columns.count; i++) {
			uint64_t value = sm_column_get(&from->columns.items[i], *old_id);
			if (value)
				SM_TRY(sm_column_add(&copier->to->columns.items[i], id, value));
		}
	}
	return NULL;
}

static struct sm_error *start_copy(struct copier *copier, uint32_t main_mapping)
{
	const struct sm_profile *from = copier->from;
	SM_TRY(sm_profile_new(&copier->to));
	struct sm_profile *to = copier->to;
	to->time = from->time;
	to->duration = from->duration;
	to->addresses_only = from->addresses_only;
	to->main_mapping = main_mapping;
	SM_TRY(copy_mapping(copier, &to->main_mapping));

	SM_TRY_ALLOC(sm_vec_append(&to->comments, from->comments.items, from->comments.count));
	sm_for_each(comment, &to->comments)
		SM_TRY(copy_string(copier, comment));
	sm_for_each(old, &from->columns) {
		struct sm_column column = { .name = old->name, .unit = old->unit };
		SM_TRY(copy_string(copier, &column.name));
		SM_TRY(copy_string(copier, &column.unit));
		SM_TRY_ALLOC(sm_vec_push(&to->columns, column));
	}
	SM_TRY_ALLOC(sm_vec_append(&to->measures, from->measures.items, from->measures.count));
	sm_for_each(measure, &to->measures) {
		measure->samples = measure->weight = 0;
		SM_TRY(copy_string(copier, &measure->name));
		SM_TRY(copy_string(copier, &measure->family));
	}
	return NULL;
}

struct sm_error *sm_profile_extract(const struct sm_profile *profile, const struct sm_ids *samples,
				    struct sm_profile **ret)
{
	SM_GUARD(free_copier) struct copier copier = { .from = profile };
	SM_TRY(start_copy(&copier, profile->main_mapping));
	sm_for_each(old, &profile->parts) {
		struct sm_part part = *old;
		SM_TRY(copy_string(&copier, &part.heap));
		SM_TRY(copy_string(&copier, &part.name));
		SM_TRY(copy_mapping(&copier, &part.main_mapping));
		SM_TRY_ALLOC(sm_vec_push(&copier.to->parts, part));
	}
	SM_TRY(copy_samples(&copier, samples));
	*ret = sm_take(copier.to);
	return NULL;
}

struct sm_error *sm_profile_extract_part(const struct sm_profile *profile, size_t index,
					 struct sm_profile **ret)
{
	if (index >= profile->parts.count)
		return sm_error_usage("there is no part %zu: the profile has %zu", index,
				      profile->parts.count);
	const struct sm_part *part = &profile->parts.items[index];

	SM_GUARD(free_copier) struct copier copier = { .from = profile };
	SM_TRY(start_copy(&copier, part->main_mapping));
	copier.to->pid = part->pid;
	copier.to->process_name = part->name;
	SM_TRY(copy_string(&copier, &copier.to->process_name));
	SM_TRY(copy_samples(&copier, &part->samples));
	SM_TRY(sm_part_narrow(part, copier.to));
	SM_TRY(sm_profile_seal(copier.to));
	*ret = sm_take(copier.to);
	return NULL;
}
