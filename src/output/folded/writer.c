#include "output/folded/writer.h"

#include "base/callbacks.h"
#include "base/chunked.h"
#include "base/text.h"
#include <inttypes.h>
#include <stdio.h>

enum { LINES_PER_CHUNK = 256, VALUE_SIZE = sizeof(" 18446744073709551615.000000000\n") };

struct line {
	const sm_string *names; /* root first */
	size_t depth;
	uint64_t value;
	unsigned decimals;
};

struct folder {
	const struct sm_profile *profile;
	unsigned decimals;
	struct sm_strings names; /* as they are written, so that what looks equal is summed */
	sm_string *name_of;	 /* by string of the profile; 0 until needed */
	struct sm_bytes text;
	SM_VEC(struct line) lines;
	struct sm_index index; /* of `lines` */
	struct sm_arena arena;
	struct sm_ids locations, stack;
};

static void free_folder(struct folder *folder)
{
	sm_strings_free(&folder->names);
	free(folder->name_of);
	sm_vec_free(&folder->text);
	sm_vec_free(&folder->lines);
	sm_index_free(&folder->index);
	sm_arena_free(&folder->arena);
	sm_vec_free(&folder->locations);
	sm_vec_free(&folder->stack);
}

static struct sm_error *clean_name(struct folder *folder, sm_string string)
{
	folder->text.count = 0;
	SM_TRY_ALLOC(sm_append_escaped(&folder->text,
				       sm_strings_get(&folder->profile->strings, string),
				       SM_ESCAPE_CONTROL));
	sm_for_each(byte, &folder->text)
		*byte = *byte == ';' ? ':' : *byte;
	struct sm_text text = { (const char *)folder->text.items, folder->text.count };
	return sm_strings_intern(&folder->names, text, &folder->name_of[string]);
}

static inline struct sm_error *push_name(struct folder *folder, sm_string string)
{
	if (!folder->name_of[string])
		SM_TRY(clean_name(folder, string));
	SM_TRY_ALLOC(sm_vec_push(&folder->stack, folder->name_of[string]));
	return NULL;
}

static struct sm_error *name_stack(struct folder *folder, struct sm_sample sample)
{
	const struct sm_profile *profile = folder->profile;
	sm_string thread = profile->contexts.items[sample.context].key.thread_name;
	folder->stack.count = 0;
	if (thread)
		SM_TRY(push_name(folder, thread));
	SM_TRY(sm_stacks_get(&profile->stacks, sample.stack, &folder->locations));
	for (size_t i = folder->locations.count; i--;) {
		const struct sm_location *location =
			&profile->locations.items[folder->locations.items[i]];
		for (uint32_t line = location->line_count; line--;)
			SM_TRY(push_name(folder, sm_function_at(profile, location, line)->name));
	}
	return NULL;
}

static struct sm_error *add_line(struct folder *folder, uint64_t value)
{
	struct line line = { folder->stack.items, folder->stack.count, value, folder->decimals };
	size_t size = line.depth * sizeof(*line.names);
	uint32_t hash = sm_hash(line.names, size);
	sm_index_for_each(id, &folder->index, hash) {
		struct line *known = &folder->lines.items[id];
		if (known->depth == line.depth && memcmp(known->names, line.names, size) == 0) {
			known->value += value;
			return NULL;
		}
	}
	SM_TRY_ALLOC(line.names = sm_arena_copy(&folder->arena, line.names, size));
	SM_TRY_ALLOC(sm_vec_push(&folder->lines, line));
	SM_TRY_ALLOC(sm_index_add(&folder->index, hash, folder->lines.count - 1));
	return NULL;
}

/* What is written after a name. */
static size_t ending(const struct line *line, size_t depth, char *ret)
{
	if (depth + 1 < line->depth)
		return (size_t)(stpcpy(ret, ";") - ret);
	uint64_t value = line->value;
	unsigned decimals = line->decimals;
	for (; decimals && value % 10 == 0; decimals--)
		value /= 10;
	uint64_t one = sm_power_of_ten(decimals);
	return (size_t)snprintf(ret, VALUE_SIZE, " %" PRIu64 "%s%.*" PRIu64 "\n", value / one,
				decimals ? "." : "", (int)decimals, value % one);
}

/* The order of the lines' bytes, which is decided at the first name that differs or comes last. */
static int compare_lines(const void *left, const void *right, void *names)
{
	const struct line *a = left, *b = right;
	size_t depth = 0, last = SM_MIN(a->depth, b->depth) - 1;
	while (depth < last && a->names[depth] == b->names[depth])
		depth++;
	struct sm_text x = sm_strings_get(names, a->names[depth]),
		       y = sm_strings_get(names, b->names[depth]);
	size_t at = SM_MIN(x.length, y.length);
	int order = memcmp(x.chars, y.chars, at);
	if (order)
		return order;

	char x_end[VALUE_SIZE], y_end[VALUE_SIZE];
	size_t x_total = x.length + ending(a, depth, x_end),
	       y_total = y.length + ending(b, depth, y_end);
	for (; !order && at < x_total && at < y_total; at++)
		order = (uint8_t)(at < x.length ? x.chars[at] : x_end[at - x.length]) -
			(uint8_t)(at < y.length ? y.chars[at] : y_end[at - y.length]);
	return order;
}

static struct sm_error *encode_chunk(const void *context, size_t chunk, struct sm_bytes *out)
{
	const struct folder *folder = context;
	size_t first = chunk * LINES_PER_CHUNK,
	       end = SM_MIN(first + LINES_PER_CHUNK, folder->lines.count);
	for (const struct line *line = folder->lines.items + first;
	     line < folder->lines.items + end; line++) {
		for (size_t depth = 0; depth < line->depth; depth++) {
			struct sm_text name = sm_strings_get(&folder->names, line->names[depth]);
			SM_TRY_ALLOC(sm_vec_append(out, name.chars, name.length) &&
				     sm_vec_reserve(out, VALUE_SIZE));
			out->count += ending(line, depth, (char *)out->items + out->count);
		}
	}
	return NULL;
}

struct sm_error *sm_write_folded(const struct sm_profile *profile, const struct sm_value_view *view,
				 const struct sm_write_opts *opts, struct sm_sink *sink)
{
	SM_GUARD(free_folder) struct folder folder = { profile, view->decimals };
	SM_TRY(sm_value_view_total(profile, view, &(uint64_t){ 0 }));
	SM_TRY_ALLOC(folder.name_of =
			     sm_new_array(sm_strings_count(&profile->strings), sizeof(sm_string)));
	for (size_t id = 0; id < profile->samples.count; id++) {
		if (id % (1 << 16) == 0)
			SM_TRY(sm_progress(opts->callbacks, SM_STAGE_WRITING, 0, 0));
		uint64_t value = sm_value_of(profile, view, id);
		if (!value)
			continue;
		SM_TRY(name_stack(&folder, profile->samples.items[id]));
		SM_TRY(add_line(&folder, value));
	}
	if (folder.lines.count)
		qsort_r(folder.lines.items, folder.lines.count, sizeof(struct line), compare_lines,
			&folder.names);

	size_t count = (folder.lines.count + LINES_PER_CHUNK - 1) / LINES_PER_CHUNK;
	return sm_write_chunks(sink, &(struct sm_chunks){ count, &folder, encode_chunk, false,
							  opts->threads, opts->callbacks });
}
