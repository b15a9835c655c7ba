/*
 * Typed hash tables that keep their items in a vector, in order of insertion, so that an item's
 * position serves as its id and iteration never depends on hashes.
 *
 * An item's first member is `key`, which is compared as bytes and must have no padding. All zeros
 * is an empty table. Pointers to items last until the next insertion.
 */
#pragma once

#include "base/index.h"
#include "base/vec.h"

#define SM_TABLE(type)                 \
	struct {                       \
		SM_VEC_FIELDS(type);   \
		struct sm_index index; \
	}

static inline void *sm_table_search(const struct sm_index *index, const void *items,
				    size_t item_size, const void *key, size_t key_size)
{
	if (!items)
		return NULL;
	uint32_t hash = sm_hash(key, key_size);
	sm_index_for_each(id, index, hash) {
		const char *item = (const char *)items + id * item_size;
		if (memcmp(item, key, key_size) == 0)
			return (void *)item;
	}
	return NULL;
}

/* The item with the key that `key_at` points to, or NULL. */
#define sm_table_find(table, key_at)                                                        \
	({                                                                                  \
		const typeof((table)->items->key) *find_key_ = (key_at);                    \
		(typeof((table)->items))sm_table_search(&(table)->index, (table)->items,    \
							sizeof(*(table)->items), find_key_, \
							sizeof(*find_key_));                \
	})

/* The same, but a missing item is added with its other members zero. NULL without memory. */
#define sm_table_put(table, key_at)                                                     \
	({                                                                              \
		const typeof((table)->items->key) *put_key_ = (key_at);                 \
		__auto_type item_ = sm_table_find(table, put_key_);                     \
		if (!item_ && sm_vec_reserve(table, 1) &&                               \
		    sm_index_add(&(table)->index, sm_hash(put_key_, sizeof(*put_key_)), \
				 (table)->count)) {                                     \
			item_ = &(table)->items[(table)->count++];                      \
			memset(item_, 0, sizeof(*item_));                               \
			memcpy(&item_->key, put_key_, sizeof(*put_key_));               \
		}                                                                       \
		item_;                                                                  \
	})

#define sm_table_id(table, item) ((uint32_t)((item) - (table)->items))

/* Drops the items for which `condition`, an expression of `item`, is false. Ids change. */
#define sm_table_retain(item, table, condition)                                                   \
	do {                                                                                      \
		size_t kept_ = 0;                                                                 \
		sm_index_clear(&(table)->index);                                                  \
		sm_for_each(item, table)                                                          \
			if ((condition) &&                                                        \
			    sm_index_add(&(table)->index, sm_hash(&item->key, sizeof(item->key)), \
					 kept_))                                                  \
				(table)->items[kept_++] = *item;                                  \
		(table)->count = kept_;                                                           \
	} while (0)

#define sm_table_free(table) (sm_index_free(&(table)->index), sm_vec_free(table))
