/* Looking an address up in the symbols that simpleperf has put in a recording. */
#pragma once

#include "record/simpleperf.h"
#include "symbols/kernel/kallsyms.h"

struct sm_found_symbol {
	uint64_t start;
	const char *name;   /* NULL if none covers the address */
	const char *module; /* that kallsyms lists it under, or NULL */
};

/*
 * Either list may be NULL. `start` is that of the nearest symbol below the address, even if that
 * ends before it, or 0 if there is none.
 */
struct sm_found_symbol sm_find_recorded_symbol(const struct sm_recorded_file *file,
					       const struct sm_kallsyms *kallsyms,
					       uint64_t address);
