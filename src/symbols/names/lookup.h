/* Addresses, in the terms of a binary's own tables, on their way to being named. */
#pragma once

#include "base/vec.h"

struct sm_lookup {
	uint64_t address;
	const char *symbol; /* that covers it, or NULL */
	uint32_t place;
	bool unsized;	  /* the symbol only comes before it, and may be another function's */
	bool has_aliases; /* other symbols start where that one does */
	bool named;
};

struct sm_lookups {
	SM_VEC_FIELDS(struct sm_lookup);
};
