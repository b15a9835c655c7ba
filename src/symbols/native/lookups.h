/* Locations at the addresses that a binary's own tables use, on their way to being named. */
#pragma once

#include "symbols/find/binary.h"
#include "symbols/names/names.h"

struct sm_lookup {
	uint64_t address;
	const char *symbol; /* that covers it, or NULL */
	uint32_t location;
	bool unsized; /* the symbol only comes before it, and may be another function's */
	bool named;
};

struct sm_lookups {
	SM_VEC_FIELDS(struct sm_lookup);
};

/* Names the lookups, by the binary's DWARF if that was looked for, and else by their symbols. */
struct sm_error *sm_name_lookups(const struct sm_binary *binary, const struct sm_search *search,
				 struct sm_lookups *lookups, struct sm_names *names);
