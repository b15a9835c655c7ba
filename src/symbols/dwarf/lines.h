/* Inline chains, files and lines from DWARF. Only the units that hold a lookup are read. */
#pragma once

#include "symbols/dwarf/file.h"
#include "symbols/names/lookup.h"
#include "symbols/names/names.h"

/* Why units that hold lookups were passed over. */
struct sm_line_gaps {
	bool damaged;
	const char *missing_dwo; /* the first, or NULL; it lives as long as the DWARF */
};

/* Gives frames to the lookups, sorted by address, that the DWARF describes, and marks them named.
 */
struct sm_error *sm_add_lines(const struct sm_dwarf *dwarf, struct sm_lookups *lookups,
			      struct sm_names *names, struct sm_line_gaps *gaps);
