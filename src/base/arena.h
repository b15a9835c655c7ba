/* Memory for things that die together. All zeros is an empty arena. */
#pragma once

#include "base/util.h"

struct sm_arena {
	struct sm_arena_chunk *chunks;
	size_t used, size; /* of the newest chunk */
};

/* These give NULL only when memory runs out. Memory is aligned to 8 bytes, and not zeroed. */
void *sm_arena_alloc(struct sm_arena *arena, size_t size);
void *sm_arena_copy(struct sm_arena *arena, const void *data, size_t size);
char *sm_arena_string(struct sm_arena *arena, struct sm_text text);

void sm_arena_free(struct sm_arena *arena);
