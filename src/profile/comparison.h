/* The same value in two sealed profiles, on one scale. */
#pragma once

#include "profile/view.h"

struct sm_comparison {
	struct sm_value_view before, after;
	uint64_t before_total, after_total;
	double scale; /* of the values from before */
};

/* `ret` starts as zeros. Free it whether or not this succeeds. */
struct sm_error *sm_compare(const struct sm_profile *before, const struct sm_profile *after,
			    const char *event, enum sm_weight weight, bool normalize,
			    struct sm_comparison *ret);
void sm_comparison_free(struct sm_comparison *comparison);

static inline double sm_value_before(const struct sm_comparison *comparison, uint64_t value)
{
	return sm_real_value(&comparison->before, value) * comparison->scale;
}

static inline double sm_value_after(const struct sm_comparison *comparison, uint64_t value)
{
	return sm_real_value(&comparison->after, value);
}
