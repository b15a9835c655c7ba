/* The hottest functions, or other groups, of a sealed profile: as a list, or as a tree. */
#pragma once

#include "profile/top_rows.h"

struct sm_top {
	struct sm_value_view view;
	uint64_t total;
	struct sm_node_values of_subject; /* whose callers or callees the rows are */
	struct sm_ranking ranking;
	struct sm_top_entries rows;
};

/* `ret` starts as zeros. Free it whether or not this succeeds. */
struct sm_error *sm_top_init(const struct sm_profile *profile, const struct sm_table_opts *opts,
			     struct sm_top *ret);
void sm_top_free(struct sm_top *top);
