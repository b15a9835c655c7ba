/* A binary min-heap in a vector. `before(a, b)` takes pointers to two items. */
#pragma once

#include "base/vec.h"

/* False without memory. */
#define sm_heap_push(heap, item, before)                                            \
	({                                                                          \
		__auto_type new_ = (item);                                          \
		bool room_ = sm_vec_reserve(heap, 1);                               \
		if (room_) {                                                        \
			size_t at_ = (heap)->count++;                               \
			for (; at_ && before(&new_, &(heap)->items[(at_ - 1) / 2]); \
			     at_ = (at_ - 1) / 2)                                   \
				(heap)->items[at_] = (heap)->items[(at_ - 1) / 2];  \
			(heap)->items[at_] = new_;                                  \
		}                                                                   \
		room_;                                                              \
	})

/* Removes and gives the least item of a heap that has one. */
#define sm_heap_pop(heap, before)                                                   \
	({                                                                          \
		__auto_type items_ = (heap)->items;                                 \
		__auto_type least_ = items_[0];                                     \
		size_t last_ = --(heap)->count, at_ = 0;                            \
		for (size_t child_; (child_ = 2 * at_ + 1) < last_; at_ = child_) { \
			child_ += child_ + 1 < last_ &&                             \
				  before(&items_[child_ + 1], &items_[child_]);     \
			if (!before(&items_[child_], &items_[last_]))               \
				break;                                              \
			items_[at_] = items_[child_];                               \
		}                                                                   \
		items_[at_] = items_[last_];                                        \
		least_;                                                             \
	})
