/*
 * Self and total values for groups of locations. A location may be in many groups, and a sample
 * counts once for a group however many of its frames are in it. One pass serves all groups.
 */
#pragma once

#include "listing/model.h"
#include "profile/view.h"

struct sm_sums {
	const struct sm_profile *profile;
	uint64_t *self; /* by location */
	struct sm_summed_segment *segments;
	SM_VEC(struct sm_membership) memberships;
	SM_VEC(struct sm_values) groups;
};

/* `ret` starts as zeros. Free it whether or not this succeeds. */
struct sm_error *sm_sums_init(const struct sm_profile *profile, const struct sm_value_view *view,
			      struct sm_sums *ret);
void sm_sums_free(struct sm_sums *sums);

/* Puts a location in a group, which is made if `*group_plus_one` is 0. */
struct sm_error *sm_sums_join(struct sm_sums *sums, uint32_t location, uint32_t *group_plus_one);

/* Gives their values to the groups that were made since the last call. */
struct sm_error *sm_sums_add_up(struct sm_sums *sums);

static inline struct sm_values sm_sum_of(const struct sm_sums *sums, uint32_t group_plus_one)
{
	return group_plus_one ? sums->groups.items[group_plus_one - 1] : (struct sm_values){ 0 };
}
