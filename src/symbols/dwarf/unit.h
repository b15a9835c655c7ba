/* The addresses that fall into one compile unit, and what has been learnt about each. */
#pragma once

#include "base/vec.h"
#include "symbols/dwarf/file.h"

/* A function, or one place where a function was inlined. */
struct sm_scope {
	Dwarf_Die die;
	uint32_t caller_plus_one; /* the scope that it was inlined into, or 0 */
};

struct sm_probe {
	uint64_t address;
	uint32_t lookup;	 /* for the caller's use */
	uint32_t scope_plus_one; /* the innermost, or 0 */
	uint32_t file, line;
	bool has_row; /* in the line table; else `file` and `line` mean nothing */
};

struct sm_unit {
	const struct sm_dwarf *dwarf;
	SM_VEC(struct sm_probe) probes; /* sorted by address */
	SM_VEC(struct sm_scope) scopes;
	bool damaged;
};

static inline size_t sm_unit_first_probe(const struct sm_unit *unit, uint64_t address)
{
	return sm_partition_point(probe, &unit->probes, probe->address < address);
}

/* Finds every probe's scope, in one walk over the DIEs under `root`. */
struct sm_error *sm_unit_find_scopes(struct sm_unit *unit, Dwarf_Die *root);

/* Finds every probe's row, in one run of the line program at `offset`. */
void sm_unit_find_rows(struct sm_unit *unit, uint64_t offset);
