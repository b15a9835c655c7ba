/* What DWARF calls a function, and where it begins. */
#pragma once

#include "symbols/dwarf/navigator.h"

struct sm_dwarf_function {
	const char *name; /* mangled, or else qualified; NULL if it has none */
	uint32_t start_line;
	uint64_t file; /* in the home unit's line table, or UINT64_MAX */
};

/* The name lies in the DWARF, or in `arena`. */
struct sm_error *sm_dwarf_function(struct sm_navigator *navigator, struct sm_die_place place,
				   struct sm_arena *arena, struct sm_dwarf_function *ret);
