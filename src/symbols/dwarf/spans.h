/* Cutting a unit's code into spans, each with its function and its rows. */
#pragma once

#include "symbols/dwarf/labels.h"

/* What lies in a range of code. */
struct sm_span_owner {
	uint32_t function;	      /* as a span has it */
	struct sm_dwarf_value origin; /* if there is a function, the reference to it */
};

/* Adds spans to the labeller's draft, with rows from its table. `wanted` may be NULL, for all. */
struct sm_error *sm_spans_cover(struct sm_line_labeller *labeller, struct sm_code_range code,
				struct sm_span_owner owner, const struct sm_code_ranges *wanted);
