/* The header of a unit, in any version. */
#pragma once

#include "symbols/dwarf/encoding.h"

struct sm_unit_header {
	struct sm_cursor bytes; /* all of the unit, standing at its first DIE; failed for damage */
	struct sm_dwarf_shape shape;
	uint8_t type; /* DW_UT_*, or 0 for padding between units */
	uint64_t abbreviations_at;
	uint64_t id;	  /* of a split unit and its skeleton, or the signature of a type */
	uint64_t type_at; /* in a type unit */
};

/* Steps over the unit at the cursor, which fails if the unit's length is wrong. */
struct sm_unit_header sm_next_unit(struct sm_cursor *section, bool is_debug_types);
