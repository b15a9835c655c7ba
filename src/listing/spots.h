/* The instructions at single locations, for tables that list addresses. */
#pragma once

#include "profile/profile.h"
#include <stackmill/convert.h>

struct sm_spot {
	const struct sm_location *location; /* may be NULL */
	uint64_t address;		    /* of the instruction's start, as in a listing */
	const char *text;		    /* NULL if it is not at hand */
};

/* Fills in spots that have only their location. `reading` is as the library's caller gave it. */
struct sm_error *sm_decode_spots(const struct sm_profile *profile,
				 const struct sm_convert_opts *reading, struct sm_spot *spots,
				 size_t count, struct sm_arena *arena);
