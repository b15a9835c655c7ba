/* Names, files, lines and inlined calls from Go's own table. */
#pragma once

#include "symbols/go/table.h"
#include "symbols/names/lookup.h"
#include "symbols/names/names.h"

/* Names the lookups that lie in the table's functions. Quickest if they are sorted. */
struct sm_error *sm_go_name_lookups(const struct sm_go_table *table, bool with_lines,
				    struct sm_lookups *lookups, struct sm_names *names);
