/* How far two means may lie apart by chance alone. */
#pragma once

#include <stddef.h>

/* One value, over the runs of one side. All zeros is a new one. */
struct sm_spread {
	double sum, squares;
};

static inline void sm_spread_add(struct sm_spread *spread, double value)
{
	spread->sum += value;
	spread->squares += value * value;
}

/*
 * Each gives the difference of the sides' means that chance exceeds, in either direction, with the
 * probability `risk`. The arrays have an item for each of the two sides.
 */

/* Student's t with pooled variance, which also serves a side of one run. Needs three in all. */
double sm_margin_of_runs(const struct sm_spread *spreads, const size_t *runs, double risk);

/* For a difference that is normal, with a known variance. */
double sm_margin_of_variance(double variance, double risk);
