#include "base/index.h"

enum { FIRST_SIZE = 16 };

static void place(struct sm_index *index, struct sm_index_slot slot)
{
	uint32_t at = slot.hash & index->mask;
	while (index->slots[at].id_plus_one)
		at = (at + 1) & index->mask;
	index->slots[at] = slot;
}

static bool grow(struct sm_index *index)
{
	if (index->mask >= INT32_MAX)
		return false;
	struct sm_index old = *index;
	size_t size = old.slots ? 2 * ((size_t)old.mask + 1) : FIRST_SIZE;
	struct sm_index_slot *slots = sm_new_table(size * sizeof(*slots));
	if (!slots)
		return false;
	index->slots = slots;
	index->mask = (uint32_t)(size - 1);
	for (size_t i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].id_plus_one)
			place(index, old.slots[i]);
	free(old.slots);
	return true;
}

bool sm_index_add(struct sm_index *index, uint32_t hash, size_t id)
{
	if (id >= UINT32_MAX || (index->count >= index->mask / 4 * 3 && !grow(index)))
		return false;
	place(index, (struct sm_index_slot){ hash, (uint32_t)id + 1 });
	index->count++;
	return true;
}

void sm_index_clear(struct sm_index *index)
{
	if (index->slots)
		memset(index->slots, 0, ((size_t)index->mask + 1) * sizeof(*index->slots));
	index->count = 0;
}

void sm_index_free(struct sm_index *index)
{
	free(index->slots);
	*index = (struct sm_index){ 0 };
}
