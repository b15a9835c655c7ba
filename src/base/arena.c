#include "base/arena.h"

#include <stdalign.h>

enum {
	ALIGNMENT = 8,
	SMALLEST_CHUNK = 4 << 10,
	LARGEST_CHUNK = 256 << 10,
};

struct sm_arena_chunk {
	struct sm_arena_chunk *older;
	alignas(ALIGNMENT) char bytes[];
};

void *sm_arena_alloc(struct sm_arena *arena, size_t size)
{
	if (size > SIZE_MAX / 2)
		return NULL;
	size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	if (!arena->chunks || size > arena->size - arena->used) {
		size_t usual = SM_MIN(2 * arena->size + SMALLEST_CHUNK, (size_t)LARGEST_CHUNK);
		size_t chunk_size = SM_MAX(size, usual);
		struct sm_arena_chunk *chunk = malloc(sizeof(*chunk) + chunk_size);
		if (!chunk)
			return NULL;
		chunk->older = arena->chunks;
		*arena = (struct sm_arena){ .chunks = chunk, .size = chunk_size };
	}
	arena->used += size;
	return arena->chunks->bytes + arena->used - size;
}

void *sm_arena_copy(struct sm_arena *arena, const void *data, size_t size)
{
	void *copy = sm_arena_alloc(arena, size);
	return copy && size ? memcpy(copy, data, size) : copy;
}

char *sm_arena_string(struct sm_arena *arena, struct sm_text text)
{
	char *copy = sm_arena_alloc(arena, text.length + 1);
	if (!copy)
		return NULL;
	if (text.length)
		memcpy(copy, text.chars, text.length);
	copy[text.length] = '\0';
	return copy;
}

void sm_arena_free(struct sm_arena *arena)
{
	while (arena->chunks) {
		struct sm_arena_chunk *chunk = arena->chunks;
		arena->chunks = chunk->older;
		free(chunk);
	}
	*arena = (struct sm_arena){ 0 };
}
