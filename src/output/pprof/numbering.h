/* The ids that a profile's things get in a pprof file, which holds only those that are used. */
#pragma once

#include "profile/profile.h"

struct sm_renumbering {
	uint32_t *new_ids;  /* by old id; from 1, and 0 for what is unused */
	struct sm_ids used; /* old ids, by new id - 1 */
};

struct sm_pprof_numbering {
	struct sm_renumbering strings, mappings, functions;
};

/* Free `ret` whether or not this succeeds. */
struct sm_error *sm_pprof_number(const struct sm_profile *profile, struct sm_pprof_numbering *ret);
void sm_pprof_numbering_free(struct sm_pprof_numbering *numbering);

/* A profile of addresses alone leaves the naming to pprof, which a stand-in would only hinder. */
static inline uint32_t sm_pprof_line_count(const struct sm_profile *profile,
					   const struct sm_location *location)
{
	bool stand_in = !sm_function_at(profile, location, 0)->system_name;
	return profile->addresses_only && stand_in ? 0 : location->line_count;
}
