#include "base/lines.h"

#include "base/file.h"
#include "base/limits.h"

#include <ctype.h>
#include <inttypes.h>

bool sm_source_is_text(const struct sm_source *source)
{
	for (size_t i = 0; i < source->head_size; i++)
		if (source->head[i] < ' ' && !isspace(source->head[i]) && source->head[i] != '\x1b')
			return false;
	return true;
}

void sm_lines_free(struct sm_lines *lines)
{
	sm_buffered_free(&lines->input);
	sm_vec_free(&lines->line);
}

/* With its line break. It is 0 if the bytes do not show where that ends. */
static size_t line_length(const uint8_t *bytes, size_t size)
{
	const uint8_t *feed = memchr(bytes, '\n', size);
	const uint8_t *carriage = memchr(bytes, '\r', feed ? (size_t)(feed - bytes) : size - 1);
	const uint8_t *last = carriage && carriage + 1 != feed ? carriage : feed;
	return last ? (size_t)(last - bytes) + 1 : 0;
}

struct sm_error *sm_lines_next(struct sm_lines *lines, const char **ret)
{
	const struct sm_source *source = lines->input.source;
	struct sm_cursor next;
	size_t length = 0;
	*ret = NULL;
	lines->offset = lines->input.offset;
	for (size_t wanted = 4096; !length; wanted *= 4) {
		if (wanted > SM_LONGEST_LINE)
			return sm_error_bad_data(source->name, lines->offset,
						 "line %" PRIu64
						 " is longer than the limit of %d bytes",
						 lines->number + 1, SM_LONGEST_LINE);
		SM_TRY(sm_buffered_peek(&lines->input, wanted, &next));
		size_t seen = sm_cursor_left(&next);
		length = seen ? line_length(next.data + next.pos, seen) : 0;
		if (!length && seen < wanted && (!seen || source->cut))
			return NULL;
		length = !length && seen < wanted ? seen : length;
	}
	lines->number++;
	if (memchr(next.data + next.pos, '\0', length))
		return sm_error_bad_data(source->name, lines->offset,
					 "line %" PRIu64 " has a NUL byte, so it is not text",
					 lines->number);
	lines->line.count = 0;
	SM_TRY_ALLOC(sm_vec_append(&lines->line, next.data + next.pos, length));
	lines->line.items[length] = '\0'; /* a vector has room for one more */
	lines->input.offset += length;
	*ret = sm_next_line(&lines->line, &(size_t){ 0 });
	return NULL;
}
