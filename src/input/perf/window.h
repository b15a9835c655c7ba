/* The bytes that records are being cut from. All zeros is an empty one. */
#pragma once

#include "base/error.h"

struct sm_window {
	uint8_t *data;
	size_t position, end, size;
};

static inline size_t sm_window_left(const struct sm_window *window)
{
	return window->end - window->position;
}

/* Drops what was read. A window that is still full doubles, so it grows only as bytes arrive. */
static inline struct sm_error *sm_window_make_room(struct sm_window *window, size_t first_size)
{
	window->end = sm_window_left(window);
	if (window->end)
		memmove(window->data, window->data + window->position, window->end);
	window->position = 0;
	if (window->end < window->size)
		return NULL;
	size_t size = SM_MAX(2 * window->size, first_size);
	uint8_t *data = realloc(window->data, size);
	SM_TRY_ALLOC(data);
	window->data = data;
	window->size = size;
	return NULL;
}
