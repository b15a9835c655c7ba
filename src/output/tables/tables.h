/* What top, diff and info print. */
#pragma once

#include "base/grid.h"
#include "profile/view.h"

void sm_put_cell(struct sm_grid *grid, double value, const char *unit, bool is_signed);
void sm_put_share(struct sm_grid *grid, double part, double whole, bool is_signed);

struct sm_error *sm_put_top(struct sm_packer *out, const struct sm_profile *profile,
			    const struct sm_table_opts *opts);
struct sm_error *sm_put_diff(struct sm_packer *out, const struct sm_profile *before,
			     const struct sm_profile *after, const struct sm_table_opts *opts,
			     double *growth);
struct sm_error *sm_put_info(struct sm_packer *out, const struct sm_profile *profile,
			     const struct sm_table_opts *opts);

static inline const char *sm_grouping_name(enum sm_grouping by)
{
	return (const char *const[]){
		"function", "file", "line", "binary", "thread", "address"
	}[by];
}

/* The start of a JSON object that says which value the rows have. */
void sm_put_json_head(struct sm_packer *out, const struct sm_value_view *view, enum sm_grouping by);
