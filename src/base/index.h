/*
 * A hash index over items that are kept elsewhere and numbered densely. It maps a hash to
 * candidate numbers; the caller compares the items. All zeros is an empty index.
 */
#pragma once

#include "base/util.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline uint32_t sm_hash(const void *data, size_t size)
{
	return (uint32_t)XXH3_64bits(data, size);
}

static inline uint32_t sm_hash_more(uint32_t earlier, const void *data, size_t size)
{
	return (uint32_t)XXH3_64bits_withSeed(data, size, earlier);
}

struct sm_index_slot {
	uint32_t hash;
	uint32_t id_plus_one; /* 0 in a free slot */
};

struct sm_index {
	struct sm_index_slot *slots;
	uint32_t mask, count;
};

/* The slot to look at first, for prefetching. */
static inline const void *sm_index_home(const struct sm_index *index, uint32_t hash)
{
	return index->slots ? &index->slots[hash & index->mask] : NULL;
}

static inline bool sm_index_next(const struct sm_index *index, uint32_t hash, uint32_t *step,
				 uint32_t *ret)
{
	if (!index->slots)
		return false;
	for (;;) {
		struct sm_index_slot slot = index->slots[(hash + (*step)++) & index->mask];
		if (!slot.id_plus_one)
			return false;
		if (slot.hash == hash) {
			*ret = slot.id_plus_one - 1;
			return true;
		}
	}
}

/* Sets `id` to each item that was added with `hash`. */
#define sm_index_for_each(id, index, hash) \
	for (uint32_t step_ = 0, id; sm_index_next(index, hash, &step_, &(id));)

/* False without memory, which includes having run out of 32-bit numbers. */
SM_MUST_USE bool sm_index_add(struct sm_index *index, uint32_t hash, size_t id);

/* Forgets every item but keeps the room, so adding as many again cannot fail. */
void sm_index_clear(struct sm_index *index);
void sm_index_free(struct sm_index *index);
