/* How the functions, or other groups, differ between two sealed profiles. */
#pragma once

#include "profile/comparison.h"
#include "profile/ranking.h"

struct sm_changes {
	const struct sm_table_opts *opts;
	struct sm_comparison sides;
	struct sm_ranking ranking; /* the largest change first */
	size_t row_count;	   /* of its ranks that are shown */
	double growth;		   /* as sm_print_diff() gives it */
};

/* `ret` starts as zeros. Free it whether or not this succeeds. */
struct sm_error *sm_changes_init(const struct sm_profile *before, const struct sm_profile *after,
				 const struct sm_table_opts *opts, struct sm_changes *ret);
void sm_changes_free(struct sm_changes *changes);

/* `values` has one for each side. */
double sm_change_of(const struct sm_changes *self, const uint64_t *values);
