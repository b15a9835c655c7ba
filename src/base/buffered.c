#include "base/buffered.h"

enum { READ_SIZE = 256 << 10 };

void sm_buffered_free(struct sm_buffered *reader)
{
	sm_vec_free(&reader->window);
}

struct sm_error *sm_buffered_peek(struct sm_buffered *reader, size_t size, struct sm_cursor *ret)
{
	struct sm_bytes *window = &reader->window;
	if (!window->count)
		reader->window_offset = reader->offset;
	size_t behind = reader->offset - reader->window_offset;
	for (size_t got = 1; got && window->count - behind < size; window->count += got) {
		sm_vec_drop_front(window, behind);
		behind = 0;
		reader->window_offset = reader->offset;
		SM_TRY_ALLOC(sm_vec_reserve(window, READ_SIZE));
		SM_TRY(sm_source_read(reader->source, reader->offset + window->count,
				      window->items + window->count, READ_SIZE, &got));
	}
	*ret = (struct sm_cursor){ window->items, behind,
				   behind + SM_MIN(size, window->count - behind) };
	return NULL;
}

struct sm_error *sm_buffered_take(struct sm_buffered *reader, size_t size, const uint8_t **ret)
{
	struct sm_cursor next;
	SM_TRY(sm_buffered_peek(reader, SM_MAX(size, (size_t)1), &next));
	*ret = sm_cursor_take(&next, size);
	reader->offset += *ret ? size : 0;
	return NULL;
}
