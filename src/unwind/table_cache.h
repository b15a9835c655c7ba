/* Tables that many inputs share, so that the rules of a binary are read once. Any thread may ask.
 */
#pragma once

#include "unwind/table.h"

/* Initialize `lock`, and leave the rest zero. */
struct sm_unwind_cache {
	pthread_mutex_t lock;
	struct sm_strings keys;			 /* a build id, a NUL and a path */
	SM_VEC(struct sm_unwind_table *) tables; /* by key - 1; each owns its binary */
};

void sm_unwind_cache_free(struct sm_unwind_cache *cache);

/* For a binary that its build id identifies, and that has one place. The cache owns the result. */
struct sm_error *sm_unwind_cache_get(struct sm_unwind_cache *cache, const struct sm_binary *binary,
				     const struct sm_search *search, struct sm_unwind_table **ret);
