/*
 * One file of the cache: a header, a checksum for each block, and then some parts, whose meaning is
 * the caller's. It is mapped, and a block is checked when it is first asked for, so a few questions
 * read little of a large file. Its numbers are in the order of the machine that wrote it.
 */
#pragma once

#include "base/cursor.h"
#include "symbols/cache/folder.h"
#include <stdatomic.h>

enum { SM_CACHE_PARTS = 6, SM_CACHE_BLOCK = 4 << 10, SM_CACHE_SOURCE_SIZE = 1024 };

struct sm_cache_key {
	const char *build_id;
	uint64_t stamp; /* of all else that the parts depend on, their format included */
};

/* Threads may share an open one. All zeros is a closed one. */
struct sm_cache_entry {
	const uint8_t *file; /* NULL if it is not open */
	size_t file_size;
	uint64_t stamp;
	struct sm_cursor parts[SM_CACHE_PARTS];
	size_t first_blocks[SM_CACHE_PARTS];
	atomic_bool *is_checked; /* by block */
};

/* Leaves `ret` closed if there is no entry with that key. An open one counts as used. */
struct sm_error *sm_cache_entry_open(const struct sm_cache *cache, struct sm_cache_key key,
				     struct sm_cache_entry *ret);
void sm_cache_entry_close(struct sm_cache_entry *entry);

/* Whether these bytes, which lie within the part, are those that were written. */
bool sm_cache_entry_check(const struct sm_cache_entry *entry, size_t part, size_t offset,
			  size_t size);

/* Replaces the build id's entry, and evicts others to make room. `source` is only for listings. */
struct sm_error *sm_cache_entry_write(const struct sm_cache *cache, struct sm_cache_key key,
				      const char *source, const struct sm_cursor *parts);

/* Fills `ret`, of SM_CACHE_SOURCE_SIZE bytes. It is empty if the file is not a sound entry. */
void sm_cache_entry_source(const char *path, char *ret);
