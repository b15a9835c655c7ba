/* The runs on both sides of a comparison, each with the value that it is compared by. */
#pragma once

#include "profile/comparison.h"
#include "profile/ranking.h"
#include <stackmill/gate.h>

struct sm_run {
	const struct sm_profile *profile;
	const char *name; /* or NULL; it lasts only while the gate is made */
	enum sm_side side;
	struct sm_value_view view;
	uint64_t total; /* as the view has it */
	bool is_bare;	/* its values are only taken for counts of samples */
	bool has_counts;
	double samples; /* without the lost ones */
	double grain;	/* what one sample adds to the value */
};

struct sm_run_set {
	SM_VEC(struct sm_run) runs; /* those from after come first */
	size_t counts[SM_SIDE_COUNT], unread[SM_SIDE_COUNT];
	double mean_totals[SM_SIDE_COUNT], samples[SM_SIDE_COUNT];
	double grains[SM_SIDE_COUNT]; /* the largest */
	const char *event, *unit;
	enum sm_weight weight;
	bool has_counts; /* all of them */
	bool is_mixed;	 /* one side is folded stacks, and the other is not */
};

/* `sides` has both. `ret` starts as zeros. Free it whether or not this succeeds. */
struct sm_error *sm_run_set_init(const struct sm_runs *sides, const struct sm_table_opts *opts,
				 struct sm_run_set *ret);
void sm_run_set_free(struct sm_run_set *set);

/* Its index in the side. */
size_t sm_median_run(const struct sm_run_set *set, enum sm_side side);

static inline const struct sm_run *sm_first_run(const struct sm_run_set *set, enum sm_side side)
{
	return &set->runs.items[side == SM_AFTER ? 0 : set->counts[SM_AFTER]];
}

static inline const char *sm_side_name(enum sm_side side)
{
	return side == SM_AFTER ? "AFTER" : "BEFORE";
}
