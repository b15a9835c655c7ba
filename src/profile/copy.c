#include "profile/copy.h"

/* Where an x86-64 kernel is without KASLR. Any place would do. */
#define COMMON_KERNEL_START UINT64_C(0xffffffff81000000)

void sm_copier_free(struct sm_copier *copier)
{
	sm_vec_free(&copier->columns);
	sm_vec_free(&copier->measures);
	sm_table_free(&copier->mappings);
	sm_table_free(&copier->locations);
	sm_table_free(&copier->stacks);
	sm_table_free(&copier->contexts);
	sm_table_free(&copier->samples);
	sm_vec_free(&copier->path);
	sm_vec_free(&copier->labels);
	sm_vec_free(&copier->lines);
}

struct sm_error *sm_copy_string(struct sm_copier *copier, sm_string *id)
{
	return sm_strings_intern(&copier->to->strings, sm_strings_get(&copier->from->strings, *id),
				 id);
}

/* Each boot places the kernel anew. Moving them all to one place lets their stacks be summed. */
static uint64_t kernel_shift(const struct sm_copier *copier, uint32_t id)
{
	const struct sm_mapping *mapping = &copier->from->mappings.items[id];
	const struct sm_file_key *file = &sm_file_of(copier->from, id)->key;
	bool is_movable = file->kind == SM_FILE_KERNEL && file->build_id && mapping->start >> 63 &&
			  mapping->offset - mapping->start < mapping->key.length;
	return is_movable && copier->identity == SM_FILES_BY_BUILD_ID
		       ? COMMON_KERNEL_START - mapping->start / 4096 * 4096
		       : 0;
}

static struct sm_error *copy_file(struct sm_copier *copier, struct sm_file file, uint32_t *ret)
{
	struct sm_profile *to = copier->to;
	sm_string *strings[] = { &file.key.path, &file.key.build_id, &file.jit_function,
				 &file.found_at, &file.symbols_from };
	for (size_t i = 0; i < SM_COUNT_OF(strings); i++)
		SM_TRY(sm_copy_string(copier, strings[i]));
	/* What an archive holds names only its own samples, whatever build id it claims. */
	bool is_sealed = sm_is_sealed(sm_bundle_of(copier->from, &file));
	file.origin += copier->first_origin;
	if (copier->identity == SM_FILES_BY_NAME)
		file.key.instance = file.key.origin_plus_one = 0;
	else if (is_sealed)
		file.key.origin_plus_one = file.origin + 1;
	else if (file.key.origin_plus_one)
		file.key.origin_plus_one =
			copier->identity == SM_FILES_BY_BUILD_ID && file.key.build_id
				? 0
				: file.origin + 1;

	size_t known = to->files.count;
	struct sm_file *added = sm_table_put(&to->files, &file.key);
	SM_TRY_ALLOC(added);
	*ret = sm_table_id(&to->files, added);
	if (*ret == known)
		*added = file;
	added->contested |= file.contested;
	added->displaced |= file.displaced;
	added->has_functions |= file.has_functions;
	added->has_lines |= file.has_lines;
	/* Once its lines may be an archive's, their paths must not lead to this machine's files. */
	if (sm_is_sealed(sm_bundle_of(to, added)))
		return NULL;
	if (is_sealed) {
		added->origin = file.origin;
		added->inode = file.inode;
	}
	/* A file with no build id must be older than every input that had it. */
	if (SM_MAX(file.origin, added->origin) < to->origins.count && !file.key.build_id &&
	    to->origins.items[file.origin].modified < to->origins.items[added->origin].modified)
		added->origin = file.origin;
	return NULL;
}

static struct sm_error *place_mapping(struct sm_copier *copier, uint32_t id, uint64_t shift,
				      uint32_t *ret)
{
	struct sm_mapping mapping = copier->from->mappings.items[id];
	struct sm_file file = *sm_file_of(copier->from, id);
	mapping.start += shift;
	mapping.offset += shift;
	mapping.key.position += shift;
	mapping.key.length = SM_MIN(mapping.key.length, UINT64_MAX - mapping.start);
	file.key.instance = shift ? mapping.start : file.key.instance;
	SM_TRY(copy_file(copier, file, &mapping.key.file));

	size_t known = copier->to->mappings.count;
	struct sm_mapping *added = sm_table_put(&copier->to->mappings, &mapping.key);
	SM_TRY_ALLOC(added);
	*ret = sm_table_id(&copier->to->mappings, added);
	bool is_new = *ret == known;
	added->start = is_new ? mapping.start : SM_MIN(added->start, mapping.start);
	added->offset = is_new ? mapping.offset : SM_MIN(added->offset, mapping.offset);
	return NULL;
}

struct sm_error *sm_copy_mapping(struct sm_copier *copier, uint32_t *id)
{
	struct sm_copied_id *copied = sm_table_put(&copier->mappings, id);
	SM_TRY_ALLOC(copied);
	if (!copied->is_copied) {
		SM_TRY(place_mapping(copier, *id, kernel_shift(copier, *id), &copied->id));
		copier->to->mappings.items[copied->id].main_samples +=
			copier->from->mappings.items[*id].main_samples;
	}
	copied->is_copied = true;
	*id = copied->id;
	return NULL;
}

static bool mapping_comes_first(const struct sm_profile *profile, uint32_t a, uint32_t b)
{
	struct sm_mapping_key x = profile->mappings.items[a].key,
			      y = profile->mappings.items[b].key;
	return x.position != y.position ? x.position < y.position : x.length < y.length;
}

static struct sm_error *place_location(struct sm_copier *copier, const struct sm_location *location,
				       uint32_t *ret)
{
	struct sm_profile *to = copier->to;
	uint32_t mapping = location->mapping;
	uint64_t position = location->key.position + kernel_shift(copier, mapping);
	SM_TRY(sm_copy_mapping(copier, &mapping));
	copier->lines.count = 0;
	for (uint32_t i = 0; i < location->line_count; i++) {
		struct sm_named_line line = {
			*sm_function_at(copier->from, location, i),
			copier->from->lines.items[location->first_line + i].number
		};
		SM_TRY(sm_copy_string(copier, &line.function.name));
		SM_TRY(sm_copy_string(copier, &line.function.system_name));
		SM_TRY(sm_copy_string(copier, &line.function.source));
		SM_TRY_ALLOC(sm_vec_push(&copier->lines, line));
	}
	uint32_t before;
	SM_TRY(sm_profile_add_named(to, mapping, position, copier->lines.items, copier->lines.count,
				    &before, ret));
	/* Which of a location's mappings it keeps must not depend on the order of inputs. */
	to->locations.items[*ret].mapping =
		before && mapping_comes_first(to, before, mapping) ? before : mapping;
	return NULL;
}

static struct sm_error *copy_location(struct sm_copier *copier, uint32_t *id)
{
	struct sm_copied_id *copied = sm_table_put(&copier->locations, id);
	SM_TRY_ALLOC(copied);
	if (!copied->is_copied) {
		const struct sm_location *location = &copier->from->locations.items[*id];
		copied->id = (uint32_t)location->key.position; /* of a marker */
		if (location->key.file)
			SM_TRY(place_location(copier, location, &copied->id));
		copied->is_copied = true;
	}
	*id = copied->id;
	return NULL;
}

/* Segments are cut alike in every profile, so each is copied once, after its parent. */
static struct sm_error *copy_stack(struct sm_copier *copier, uint32_t *id)
{
	const struct sm_stacks *stacks = &copier->from->stacks;
	const struct sm_copied_id *known = NULL;
	copier->path.count = 0;
	for (uint32_t at = *id; at && !(known = sm_table_find(&copier->stacks, &at));
	     at = stacks->segments.items[at].parent)
		SM_TRY_ALLOC(sm_vec_push(&copier->path, at));

	struct sm_copied_id last = known ? *known : (struct sm_copied_id){ 0 };
	while (copier->path.count) {
		last.key = copier->path.items[--copier->path.count];
		const struct sm_segment *segment = &stacks->segments.items[last.key];
		uint32_t frames[SM_SEGMENT_FRAMES];
		for (uint32_t i = 0; i < segment->length; i++) {
			frames[i] = stacks->frames.items[segment->start + i];
			SM_TRY(copy_location(copier, &frames[i]));
		}
		last.hash = sm_hash_more(last.hash, frames, segment->length * sizeof(*frames));
		SM_TRY(sm_stacks_add_segment(&copier->to->stacks, last.id, frames, segment->length,
					     last.hash, &last.id));
		struct sm_copied_id *copied = sm_table_put(&copier->stacks, &last.key);
		SM_TRY_ALLOC(copied);
		*copied = last;
	}
	*id = last.id;
	return NULL;
}

static struct sm_error *place_context(struct sm_copier *copier, uint32_t id, uint32_t *ret)
{
	struct sm_context_key key = copier->from->contexts.items[id].key;
	size_t count;
	const struct sm_label *labels = sm_labels_of(copier->from, id, &count);
	copier->labels.count = 0;
	SM_TRY_ALLOC(sm_vec_append(&copier->labels, labels, count));
	sm_for_each(label, &copier->labels) {
		SM_TRY(sm_copy_string(copier, &label->key));
		SM_TRY(sm_copy_string(copier, &label->text));
		SM_TRY(sm_copy_string(copier, &label->unit));
	}
	SM_TRY_ALLOC(
		sm_vec_append(&copier->labels, copier->added_labels, copier->added_label_count));
	SM_TRY(sm_copy_string(copier, &key.thread_name));
	key.part_plus_one = copier->to->parts.count ? copier->first_part + key.part_plus_one : 0;
	if (key.thread) {
		struct sm_thread thread = copier->from->threads.items[key.thread];
		thread.key.origin += copier->first_origin;
		SM_TRY(sm_copy_string(copier, &thread.name));
		SM_TRY(sm_copy_string(copier, &thread.process_name));
		SM_TRY(sm_profile_add_thread(copier->to, thread, &key.thread));
	}
	return sm_profile_add_context(copier->to, key, copier->labels.items, copier->labels.count,
				      ret);
}

struct sm_error *sm_copy_sample(struct sm_copier *copier, uint32_t id)
{
	const struct sm_profile *from = copier->from;
	struct sm_sample sample = from->samples.items[id];
	struct sm_copied_id *context = sm_table_put(&copier->contexts, &sample.context);
	SM_TRY_ALLOC(context);
	if (!context->is_copied)
		SM_TRY(place_context(copier, sample.context, &context->id));
	context->is_copied = true;
	sample.context = context->id;

	uint32_t row;
	SM_TRY(copy_stack(copier, &sample.stack));
	SM_TRY(sm_profile_add_sample(copier->to, sample, &row));
	for (size_t i = 0; i < from->columns.count; i++) {
		struct sm_column *column = &copier->to->columns.items[copier->columns.items[i]];
		uint64_t value = sm_column_get(&from->columns.items[i], id);
		if (value)
			SM_TRY(sm_column_add(
				column, row,
				value * sm_power_of_ten(column->decimals -
							from->columns.items[i].decimals)));
	}
	if (from->timed_samples.count || from->allocations.count || from->activity.cells.count) {
		struct sm_copied_id *copied = sm_table_put(&copier->samples, &id);
		SM_TRY_ALLOC(copied);
		copied->id = row;
	}
	return NULL;
}

struct sm_error *sm_copy_timeline(struct sm_copier *copier)
{
	sm_for_each(timed, &copier->from->timed_samples) {
		const struct sm_copied_id *copied = sm_table_find(&copier->samples, &timed->sample);
		if (!copied)
			continue;
		SM_TRY_ALLOC(sm_vec_push(&copier->to->timed_samples, *timed));
		sm_vec_last(&copier->to->timed_samples)->sample = copied->id;
		sm_vec_last(&copier->to->timed_samples)->measure =
			(uint16_t)copier->measures.items[timed->measure];
	}
	sm_for_each(old, &copier->from->activity.cells) {
		const struct sm_copied_id *copied = sm_table_find(&copier->samples, &old->row);
		if (!copied)
			continue;
		struct sm_activity_cell cell = *old;
		cell.row = copied->id;
		cell.measure = (uint16_t)copier->measures.items[old->measure];
		SM_TRY(sm_activity_copy_cell(&copier->to->activity, &copier->from->activity, cell));
	}
	sm_for_each(change, &copier->from->allocations) {
		const struct sm_copied_id *copied =
			sm_table_find(&copier->samples, &change->sample);
		SM_TRY_ALLOC(!copied ||
			     sm_vec_push(&copier->to->allocations,
					 (struct sm_allocation){ change->time, change->count,
								 change->size, copied->id }));
	}
	return NULL;
}

static struct sm_error *copy_columns(struct sm_copier *copier)
{
	const struct sm_profile *from = copier->from;
	struct sm_profile *to = copier->to;
	sm_for_each(column, &from->columns) {
		uint32_t id, known = (uint32_t)to->columns.count;
		SM_TRY(sm_profile_add_column(to, sm_string_of(from, column->name),
					     sm_string_of(from, column->unit), &id));
		if (id == known)
			to->columns.items[id].decimals = column->decimals;
		SM_TRY_ALLOC(sm_vec_push(&copier->columns, id));
	}
	sm_for_each(old, &from->measures) {
		uint32_t id, known = (uint32_t)to->measures.count;
		SM_TRY(sm_profile_add_view(to, sm_string_of(from, old->name), old->group,
					   copier->columns.items[old->count_column],
					   copier->columns.items[old->weight_column], &id));
		struct sm_measure *measure = &to->measures.items[id];
		measure->family = old->family;
		SM_TRY(sm_copy_string(copier, &measure->family));
		measure->period = id == known || measure->period == old->period ? old->period : 0;
		measure->is_derived |= old->is_derived;
		SM_TRY_ALLOC(sm_vec_push(&copier->measures, id));
	}
	return NULL;
}

static struct sm_error *copy_origins(struct sm_copier *copier)
{
	copier->first_origin = (uint32_t)copier->to->origins.count;
	SM_TRY_ALLOC(sm_vec_append(&copier->to->origins, copier->from->origins.items,
				   copier->from->origins.count));
	sm_for_each(origin, &copier->from->origins)
		sm_bundle_hold(origin->bundle);
	for (size_t i = copier->first_origin; i < copier->to->origins.count; i++) {
		struct sm_origin *origin = &copier->to->origins.items[i];
		SM_TRY(sm_copy_string(copier, &origin->release));
		SM_TRY(sm_copy_string(copier, &origin->kallsyms));
		/* Its modules are named by where the kernel really was. */
		if (copier->identity == SM_FILES_BY_NAME)
			origin->kernel = 0;
		else
			SM_TRY(place_mapping(copier, origin->kernel, 0, &origin->kernel));
	}
	return NULL;
}

static struct sm_error *copy_edges(struct sm_copier *copier)
{
	sm_for_each(old, &copier->from->edges) {
		struct sm_edge edge = *old;
		edge.key.from += kernel_shift(copier, edge.key.from_mapping);
		edge.key.to += kernel_shift(copier, edge.key.to_mapping);
		SM_TRY(sm_copy_mapping(copier, &edge.key.from_mapping));
		SM_TRY(sm_copy_mapping(copier, &edge.key.to_mapping));
		SM_TRY(sm_profile_add_edge(copier->to, edge));
	}
	return NULL;
}

static struct sm_error *copy_notes(struct sm_copier *copier)
{
	const struct sm_profile *from = copier->from;
	struct sm_profile *to = copier->to;
	sm_for_each(comment, &from->comments) {
		sm_string id = comment->key;
		SM_TRY(sm_copy_string(copier, &id));
		SM_TRY(sm_profile_add_comment(to, id));
	}
	sm_for_each(warning, &from->warnings)
		SM_TRY(sm_profile_add_warning(to, sm_string_of(from, *warning)));
	const char *wanted = sm_string_of(from, from->default_column);
	if (*wanted &&
	    (!to->default_column || strcmp(wanted, sm_string_of(to, to->default_column)) < 0))
		SM_TRY(sm_intern(to, wanted, &to->default_column));
	return NULL;
}

struct sm_error *sm_copy_description(struct sm_copier *copier, bool with_parts)
{
	const struct sm_profile *from = copier->from;
	struct sm_profile *to = copier->to;
	sm_profile_add_span(to, from->time, from->duration);
	to->addresses_only = from->addresses_only;
	to->has_negative_values |= from->has_negative_values;
	SM_TRY(copy_columns(copier));
	SM_TRY(copy_notes(copier));
	SM_TRY(copy_origins(copier));
	if (!with_parts)
		return NULL;

	for (size_t stat = 0; stat < SM_STAT_COUNT; stat++)
		to->stats[stat] += from->stats[stat];
	to->chains.samples += from->chains.samples;
	to->chains.with_callers += from->chains.with_callers;
	to->chains.with_stack_copy += from->chains.with_stack_copy;
	SM_TRY(copy_edges(copier));
	copier->first_part = (uint32_t)to->parts.count;
	sm_for_each(old, &from->parts) {
		struct sm_part part = *old;
		SM_TRY(sm_copy_string(copier, &part.heap));
		SM_TRY(sm_copy_string(copier, &part.name));
		SM_TRY(sm_copy_mapping(copier, &part.main_mapping));
		SM_TRY_ALLOC(sm_vec_push(&to->parts, part));
	}
	return NULL;
}
