/* How the functions, or other groups, differ between the runs of two sides. */
#pragma once

#include "profile/margin.h"
#include "profile/runs.h"

/* The arrays are by side. Values are means for one run, scaled if they are to be normalized. */
struct sm_change {
	const char *name;   /* NULL for the whole */
	const char *binary; /* NULL if there are several */
	double self[SM_SIDE_COUNT], total[SM_SIDE_COUNT];
	struct sm_spread spreads[SM_SIDE_COUNT]; /* of the self value */
	double margin;				 /* of the change in it, or NaN */
};

enum sm_margin_basis { SM_MARGINS_NONE, SM_MARGINS_FROM_SAMPLES, SM_MARGINS_FROM_RUNS };

struct sm_changes {
	struct sm_table_opts opts; /* without its event */
	double confidence;	   /* of all margins together, in percent */
	enum sm_margin_basis basis;
	struct sm_run_set set;
	struct sm_strings names;
	struct sm_change whole;
	SM_VEC(struct sm_change) rows; /* those that changed, the most first */
	size_t row_count;	       /* of them that are shown */
};

/* `sides` has both. `ret` starts as zeros. Free it whether or not this succeeds. */
struct sm_error *sm_changes_init(const struct sm_runs *sides, const struct sm_table_opts *table,
				 const struct sm_gate_opts *opts, struct sm_changes *ret);
/* The same for one run on each side, with the defaults of a gate. */
struct sm_error *sm_changes_between(const struct sm_profile *before, const struct sm_profile *after,
				    const struct sm_table_opts *table, struct sm_changes *ret);
void sm_changes_free(struct sm_changes *changes);

/* `values` has one for each side. */
double sm_change_of(const double *values);

/* Of the earlier total. Anything is infinitely more than nothing. */
double sm_percent_of(const struct sm_changes *self, double value);

/* As sm_print_diff() gives it. */
double sm_largest_growth(const struct sm_changes *self);

static inline bool sm_is_significant(const struct sm_change *change)
{
	return __builtin_fabs(sm_change_of(change->self)) > change->margin;
}
