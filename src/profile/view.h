/* The single value that an event and a weight give each sample of a sealed profile. */
#pragma once

#include "profile/profile.h"

struct sm_value_view {
	const struct sm_measure *measure; /* NULL if the profile has no events */
	struct sm_ids columns;		  /* to add up: several for a hybrid CPU's event */
	uint32_t main_column;		  /* that of `measure` */
	const char *name, *unit;	  /* to show */
	unsigned decimals;
};

/* A NULL `event` is the first that has samples. Free `ret` whether or not this succeeds. */
struct sm_error *sm_value_view_init(const struct sm_profile *profile, const char *event,
				    enum sm_weight weight, struct sm_value_view *ret);
void sm_value_view_free(struct sm_value_view *view);

/* Fails if a value is negative. */
struct sm_error *sm_value_view_total(const struct sm_profile *profile,
				     const struct sm_value_view *view, uint64_t *ret);

static inline double sm_real_value(const struct sm_value_view *view, uint64_t value)
{
	return (double)value / (double)sm_power_of_ten(view->decimals);
}

static inline uint64_t sm_value_of(const struct sm_profile *profile,
				   const struct sm_value_view *view, size_t sample)
{
	uint64_t sum = 0;
	sm_for_each(column, &view->columns)
		sum += sm_column_get(&profile->columns.items[*column], sample);
	return sum;
}
