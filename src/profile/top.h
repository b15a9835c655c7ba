/* The hottest functions, or other groups, of a sealed profile. */
#pragma once

#include "profile/ranking.h"

struct sm_top {
	struct sm_value_view view;
	uint64_t total;
	struct sm_ranking ranking; /* sorted */
	size_t row_count;	   /* of its ranks that are shown */
};

/* `ret` starts as zeros. Free it whether or not this succeeds. */
struct sm_error *sm_top_init(const struct sm_profile *profile, const struct sm_table_opts *opts,
			     struct sm_top *ret);
void sm_top_free(struct sm_top *top);
