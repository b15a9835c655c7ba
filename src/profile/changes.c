#include "profile/changes.h"

double sm_change_of(const struct sm_changes *self, const uint64_t *values)
{
	double change = sm_value_after(&self->sides, values[SM_AFTER]) -
			sm_value_before(&self->sides, values[SM_BEFORE]);
	/* Scaling leaves a residue where nothing has changed. */
	return __builtin_fabs(change) > 1e-12 * sm_value_after(&self->sides, values[SM_AFTER])
		       ? change
		       : 0;
}

static int compare_changes(const void *left, const void *right, void *context)
{
	const struct sm_changes *self = context;
	const struct sm_rank *a = left, *b = right;
	int by_self = SM_COMPARE(__builtin_fabs(sm_change_of(self, b->self)),
				 __builtin_fabs(sm_change_of(self, a->self)));
	int by_total = SM_COMPARE(__builtin_fabs(sm_change_of(self, b->total)),
				  __builtin_fabs(sm_change_of(self, a->total)));
	int order = (self->opts->sorts_by_total && by_total) || !by_self ? by_total : by_self;
	return order ? order : strcmp(a->name, b->name);
}

static double growth_of(const struct sm_changes *self)
{
	const struct sm_comparison *sides = &self->sides;
	double most = sm_change_of(
		self,
		(uint64_t[]){ [SM_AFTER] = sides->after_total, [SM_BEFORE] = sides->before_total });
	sm_for_each(rank, &self->ranking.ranks)
		most = SM_MAX(most, sm_change_of(self, rank->self));
	if (most <= 0)
		return 0;
	return sides->before_total ? 100 * most / sm_value_before(sides, sides->before_total)
				   : __builtin_inf();
}

struct sm_error *sm_changes_init(const struct sm_profile *before, const struct sm_profile *after,
				 const struct sm_table_opts *opts, struct sm_changes *ret)
{
	struct sm_ranking *ranking = &ret->ranking;
	ret->opts = opts;
	ranking->by = opts->by;
	SM_TRY(sm_compare(before, after, opts->event, opts->weight, opts->normalize, &ret->sides));
	SM_TRY(sm_ranking_add(ranking, SM_AFTER, after, &ret->sides.after));
	SM_TRY(sm_ranking_add(ranking, SM_BEFORE, before, &ret->sides.before));
	if (ranking->ranks.count)
		qsort_r(ranking->ranks.items, ranking->ranks.count, sizeof(struct sm_rank),
			compare_changes, ret);

	size_t changed = sm_partition_point(rank, &ranking->ranks,
					    sm_change_of(ret, rank->self) != 0 ||
						    sm_change_of(ret, rank->total) != 0);
	ret->row_count = opts->limit ? SM_MIN(changed, opts->limit) : changed;
	ret->growth = growth_of(ret);
	return NULL;
}

void sm_changes_free(struct sm_changes *changes)
{
	sm_ranking_free(&changes->ranking);
	sm_comparison_free(&changes->sides);
}
