/* The same value in two sealed profiles, on one scale. */
#pragma once

#include "profile/view.h"

struct sm_comparison {
	struct sm_value_view before, after;
	uint64_t before_total, after_total;
	double scale;			 /* of the values from before */
	enum sm_weight weight;		 /* that the views have: folded stacks can settle it */
	bool is_mixed;			 /* one side is folded stacks, and the other is not */
	struct sm_strings thread_frames; /* that only the folded side has, for that reason */
};

/* `ret` starts as zeros. Free it whether or not this succeeds. */
struct sm_error *sm_compare(const struct sm_profile *before, const struct sm_profile *after,
			    const char *event, enum sm_weight weight, bool normalize,
			    struct sm_comparison *ret);
void sm_comparison_free(struct sm_comparison *comparison);

/* Whether its one value does not say what it is, as that of folded stacks. */
bool sm_has_bare_values(const struct sm_profile *profile);
/* Whether it is folded stacks with a value for each side. */
bool sm_has_both_sides(const struct sm_profile *profile);

/* Adds the names that are root frames in this profile's folded stacks, but no frames in itself. */
struct sm_error *sm_find_thread_frames(const struct sm_profile *profile, struct sm_strings *names);

static inline double sm_value_before(const struct sm_comparison *comparison, uint64_t value)
{
	return sm_real_value(&comparison->before, value) * comparison->scale;
}

static inline double sm_value_after(const struct sm_comparison *comparison, uint64_t value)
{
	return sm_real_value(&comparison->after, value);
}
