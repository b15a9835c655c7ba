/* Reading a source forwards, in pieces of any size. */
#pragma once

#include "base/cursor.h"
#include "base/source.h"
#include "base/vec.h"

/* Set `source` and `offset`, and leave the rest zero. */
struct sm_buffered {
	struct sm_source *source;
	uint64_t offset; /* of the next byte; the caller moves it on, by no more than it has seen */
	struct sm_bytes window;
	uint64_t window_offset;
};

void sm_buffered_free(struct sm_buffered *reader);

/* Shows the next `size` bytes, or fewer at the end. Memory grows only as bytes arrive. */
struct sm_error *sm_buffered_peek(struct sm_buffered *reader, size_t size, struct sm_cursor *ret);

/* Steps over `size` bytes and gives them, or NULL if the source ends first. */
struct sm_error *sm_buffered_take(struct sm_buffered *reader, size_t size, const uint8_t **ret);
