/* A sealed profile's samples one by one, for the formats that have a time line. */
#pragma once

#include "profile/profile.h"

/* A recorded sample, or all of a row's that have no time: lost ones, or a finished profile's. */
struct sm_entry {
	struct sm_timed_sample timed; /* `is_kept` if it has a time */
	uint64_t count;
};

struct sm_entries {
	SM_VEC_FIELDS(struct sm_entry);
};

/* Sorted by time; those with none come last. They add up to the profile's values. */
struct sm_error *sm_list_entries(const struct sm_profile *profile, struct sm_entries *ret);
