/* What a jitdump can tell about unwinding: each piece of its code may come with an .eh_frame. */
#pragma once

#include "unwind/table.h"

/* By file. All zeros has none. */
struct sm_jit_tables {
	SM_VEC_FIELDS(struct sm_jit_table *);
};

/* Opens nothing yet, and ignores a file that is no jitdump. No thread may be unwinding. */
struct sm_error *sm_jit_tables_add(struct sm_jit_tables *tables, const struct sm_profile *profile,
				   size_t file);
void sm_jit_tables_free(struct sm_jit_tables *tables);

/* Leaves `site` alone where there is no rule. Any thread may ask. */
struct sm_error *sm_jit_tables_site(const struct sm_jit_tables *tables, const struct sm_arch *arch,
				    uint32_t file, uint64_t position, bool interrupted,
				    struct sm_site *site);
