/* Finding the loops among the instructions of one function. */
#pragma once

#include "listing/model.h"

/* What can follow an instruction, by position among those of its function. */
struct sm_step {
	uint32_t target_plus_one;
	bool stops;	  /* the next one cannot */
	bool is_computed; /* any can: it jumps through a table */
};

/*
 * A jump backwards closes a loop only if its target leads to it again. Compilers also jump back
 * from the rare cases that they put at a function's end. `first` is added to all positions.
 */
struct sm_error *sm_find_loops(const struct sm_step *steps, uint32_t count, uint32_t first,
			       struct sm_listing *listing);
