#include "profile/top.h"

static int compare_ranks(const void *left, const void *right, void *sorts_by_total)
{
	const struct sm_rank *a = left, *b = right;
	int by_self = SM_COMPARE(b->self[SM_AFTER], a->self[SM_AFTER]),
	    by_total = SM_COMPARE(b->total[SM_AFTER], a->total[SM_AFTER]);
	int order = (*(const bool *)sorts_by_total && by_total) || !by_self ? by_total : by_self;
	return order ? order : strcmp(a->name, b->name);
}

struct sm_error *sm_top_init(const struct sm_profile *profile, const struct sm_table_opts *opts,
			     struct sm_top *ret)
{
	struct sm_ranking *ranking = &ret->ranking;
	ranking->by = opts->by;
	SM_TRY(sm_value_view_init(profile, opts->event, opts->weight, &ret->view));
	SM_TRY(sm_value_view_total(profile, &ret->view, &ret->total));
	SM_TRY(sm_ranking_add(ranking, SM_AFTER, profile, &ret->view));
	if (ranking->ranks.count)
		qsort_r(ranking->ranks.items, ranking->ranks.count, sizeof(struct sm_rank),
			compare_ranks, (void *)&opts->sorts_by_total);

	size_t with_value = sm_partition_point(rank, &ranking->ranks, rank->total[SM_AFTER]);
	ret->row_count = opts->limit ? SM_MIN(with_value, opts->limit) : with_value;
	return NULL;
}

void sm_top_free(struct sm_top *top)
{
	sm_ranking_free(&top->ranking);
	sm_value_view_free(&top->view);
}
