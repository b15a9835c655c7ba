/*
 * Address spaces, as persistent trees. Changing one copies only the path to the change, so a fork
 * costs nothing, an mmap costs O(log n), and every older version stays valid while it is held.
 * Any thread may look up; one thread changes and releases, while no other is looking.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* What is left of a mapping after newer ones took their share. */
struct sm_extent {
	uint64_t start, limit;
	uint64_t position; /* of `start`, as in profile/code.h */
	uint32_t mapping;
	uint32_t protection;
	uint32_t placement; /* numbers the records that mapped something, from 1 */
};

/* All zeros is the empty space. */
struct sm_space {
	struct sm_space_node *root;
	uint32_t version; /* the same only for the same contents, so it can key a cache */
};

/* Owns the memory of a family of spaces. All zeros is an empty pool. */
struct sm_space_pool {
	struct sm_arena arena;
	struct sm_space_node *free_nodes;
	uint64_t random;
	uint32_t versions;
	bool failed;
};

void sm_space_pool_free(struct sm_space_pool *pool);

struct sm_space sm_space_share(struct sm_space space);
void sm_space_release(struct sm_space_pool *pool, struct sm_space *space);

/*
 * Replaces whatever lay in the extent's range, which must not be empty. Mapping 0 leaves a hole.
 * Allocators map the same memory over and over; that keeps the version, and the first placement.
 */
struct sm_error *sm_space_map(struct sm_space_pool *pool, struct sm_space *space,
			      struct sm_extent extent);

/* NULL if nothing is mapped there. */
const struct sm_extent *sm_space_find(struct sm_space space, uint64_t address);

/* The extent at the address, else the next above it, else NULL. */
const struct sm_extent *sm_space_find_from(struct sm_space space, uint64_t address);

static inline uint64_t sm_extent_position(const struct sm_extent *extent, uint64_t address)
{
	return extent->position + (address - extent->start);
}
