/*
 * The V8 of Node.js 20 frees the name of a script before it writes it to each entry. The length is
 * right, but the start is the allocator's, NULs and all, which derails the list. The name of the
 * code, "JS:*function script:line:column", has the script too, and so gives the entries' size.
 */
#include "symbols/jit/jitdump_lines.h"

enum {
	V8_LINE_OFFSET = 64, /* it counts as if after the ELF header of perf inject */
	V8_MOST_PADDING = 7,
	V8_MOST_OVERWRITTEN = 24,
	MOST_GUESSES = 16,
};

void sm_jit_lines_free(struct sm_jit_lines *lines)
{
	sm_vec_free(lines);
	sm_table_free(&lines->by_length);
	sm_arena_free(&lines->arena);
}

/* Without the line and the column; empty unless it ends in them. */
static struct sm_text function_and_script(const char *name)
{
	struct sm_text text = sm_text_of(name);
	for (int i = 0; i < 2; i++) {
		const char *colon = memrchr(name, ':', text.length);
		if (!colon || colon[1] < '0' || colon[1] > '9')
			return (struct sm_text){ name, 0 };
		text.length = (size_t)(colon - name);
	}
	return text;
}

/* Both a function and a script may have blanks, so each call gives a longer guess. */
static bool guess_script(struct sm_text both, struct sm_text *script)
{
	size_t searched = script->chars ? script->length + 1 : 0;
	const char *blank = memrchr(both.chars, ' ', both.length - searched);
	if (blank)
		*script = (struct sm_text){ blank + 1,
					    (size_t)(both.chars + both.length - blank - 1) };
	return blank;
}

struct sm_error *sm_jit_lines_notice(struct sm_jit_lines *lines, const struct sm_jitdump *dump,
				     const struct sm_jit_code *code)
{
	if (!dump->is_from_v8 || !code->line_count)
		return NULL;
	struct sm_text both = function_and_script(code->name), script = { 0 };
	for (int i = 0; i < MOST_GUESSES && guess_script(both, &script); i++) {
		if (sm_starts_with(script.chars, "node:"))
			break; /* its own scripts are never garbled */
		struct sm_jit_scripts *known = sm_table_put(&lines->by_length, &script.length);
		SM_TRY_ALLOC(known);
		if (!known->first)
			SM_TRY_ALLOC(known->first = sm_arena_string(&lines->arena, script));
		known->has_others |= memcmp(known->first, script.chars, script.length) != 0;
		if (*script.chars == '/' || sm_starts_with(script.chars, "file:"))
			break;
	}
	return NULL;
}

static struct sm_jit_line read_position(struct sm_cursor *cur, const struct sm_jitdump *dump,
					const struct sm_jit_code *code)
{
	struct sm_jit_line line = { sm_cursor_u64(cur) - code->address -
				    (dump->is_from_v8 ? V8_LINE_OFFSET : 0) };
	line.number = sm_cursor_u32(cur);
	sm_cursor_u32(cur); /* column */
	cur->failed |= line.offset > code->size;
	return line;
}

static void keep_if_whole(struct sm_jit_lines *lines, const struct sm_jitdump *dump,
			  const struct sm_cursor *cur)
{
	if (cur->failed || (dump->is_from_v8 && sm_cursor_left(cur) > V8_MOST_PADDING))
		lines->count = 0;
}

static bool is_text(const char *name)
{
	while ((uint8_t)*name >= ' ')
		name++;
	return !*name;
}

static struct sm_error *read_as_specified(struct sm_jit_lines *lines, const struct sm_jitdump *dump,
					  const struct sm_jit_code *code)
{
	struct sm_cursor cur = code->lines;
	const char *source = NULL;
	for (uint64_t i = 0; i < code->line_count && !cur.failed; i++) {
		struct sm_jit_line line = read_position(&cur, dump, code);
		const char *name = sm_cursor_string(&cur);
		cur.failed |= name && !is_text(name);
		if (name && strcmp(name, "\xff") != 0) /* which means the same as before */
			source = name;
		line.source = source;
		SM_TRY_ALLOC(sm_vec_push(lines, line));
	}
	keep_if_whole(lines, dump, &cur);
	return NULL;
}

/* Every entry must have the same bytes, and what is left of the name in them must be the script's.
 */
static struct sm_error *read_as_freed(struct sm_jit_lines *lines, const struct sm_jitdump *dump,
				      const struct sm_jit_code *code, const char *script)
{
	size_t length = strlen(script), lost = SM_MIN(length, (size_t)V8_MOST_OVERWRITTEN);
	struct sm_cursor cur = code->lines;
	const uint8_t *first = NULL;
	for (uint64_t i = 0; i < code->line_count && !cur.failed; i++) {
		struct sm_jit_line line = read_position(&cur, dump, code);
		const uint8_t *name = sm_cursor_take(&cur, length + 1);
		first = first ? first : name;
		cur.failed = !name || memcmp(name, first, lost) != 0 ||
			     memcmp(name + lost, script + lost, length + 1 - lost) != 0;
		line.source = script;
		SM_TRY_ALLOC(sm_vec_push(lines, line));
	}
	keep_if_whole(lines, dump, &cur);
	return NULL;
}

/* Lines inlined from another script, whose name is as long, would look just like the script's own.
 */
static bool may_hide_another_script(const struct sm_jit_lines *lines,
				    const struct sm_jit_code *code, size_t length)
{
	const struct sm_jit_scripts *known = sm_table_find(&lines->by_length, &length);
	bool inlines = !sm_starts_with(code->name, "JS:^") && !sm_starts_with(code->name, "JS:~");
	return inlines && known && known->has_others;
}

struct sm_error *sm_jit_lines_read(struct sm_jit_lines *lines, const struct sm_jitdump *dump,
				   const struct sm_jit_code *code)
{
	lines->count = 0;
	SM_TRY(read_as_specified(lines, dump, code));
	struct sm_text both = function_and_script(code->name), script = { 0 };
	if (!dump->is_from_v8 || !code->line_count)
		return NULL;
	for (int i = 0; i < MOST_GUESSES && !lines->count && guess_script(both, &script); i++) {
		if (may_hide_another_script(lines, code, script.length))
			continue;
		const char *copy = sm_arena_string(&lines->arena, script);
		SM_TRY_ALLOC(copy);
		SM_TRY(read_as_freed(lines, dump, code, copy));
	}
	return NULL;
}

/* They need not be sorted. */
struct sm_jit_line sm_jit_line_at(const struct sm_jit_lines *lines, uint64_t offset)
{
	struct sm_jit_line best = { 0 };
	sm_for_each(line, lines)
		if (line->offset <= offset && line->offset >= best.offset && line->number)
			best = *line;
	return best;
}
