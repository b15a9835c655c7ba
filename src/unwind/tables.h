/* The tables behind a profile's mappings. They serve every thread. */
#pragma once

#include "unwind/jit_table.h"
#include "unwind/table_cache.h"

/* `profile` and `binaries` are to be set, and `cache` may be; the rest start as zeros. */
struct sm_unwind_tables {
	const struct sm_profile *profile;
	struct sm_binaries *binaries;
	struct sm_unwind_cache *cache; /* optional */
	SM_VEC(struct sm_unwind_table *) by_binary;
	struct sm_jit_tables jit;
	size_t files_seen;
	uint32_t generation; /* changes when earlier answers no longer hold */
};

/* Takes in the profile's new files, and opens none. No thread may be unwinding. */
struct sm_error *sm_unwind_tables_update(struct sm_unwind_tables *tables);

/* Must come before the binaries are closed, as naming does. It may be repeated. */
void sm_unwind_tables_free(struct sm_unwind_tables *tables);

/* NULL for memory that is no binary. */
static inline struct sm_unwind_table *sm_unwind_table_of(const struct sm_unwind_tables *tables,
							 uint32_t mapping)
{
	uint32_t file = tables->profile->mappings.items[mapping].key.file;
	uint32_t plus_one = tables->binaries->by_file.items[file];
	return plus_one ? tables->by_binary.items[plus_one - 1] : NULL;
}
