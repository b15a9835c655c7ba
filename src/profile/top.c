#include "profile/top.h"

#include "profile/hosts.h"
#include "profile/neighbours.h"
#include "profile/outline.h"

static int compare_rows(const void *left, const void *right, void *sorts_by_total)
{
	const struct sm_rank *a = &((const struct sm_top_entry *)left)->rank,
			     *b = &((const struct sm_top_entry *)right)->rank;
	int by_self = SM_COMPARE(b->self[SM_AFTER], a->self[SM_AFTER]),
	    by_total = SM_COMPARE(b->total[SM_AFTER], a->total[SM_AFTER]);
	int order = (*(const bool *)sorts_by_total && by_total) || !by_self ? by_total : by_self;
	return order ? order : strcmp(a->name, b->name);
}

/* The ranks have their values. `tree` is NULL for threads. */
static struct sm_error *list_ranks(struct sm_top *top, const struct sm_call_tree *tree,
				   const struct sm_table_opts *opts)
{
	struct sm_top_entries *rows = &top->rows;
	sm_for_each(rank, &top->ranking.ranks)
		SM_TRY_ALLOC(sm_vec_push(
			rows,
			(struct sm_top_entry){ *rank, .is_called = !top->ranking.has_inlined }));
	if (tree && top->ranking.has_inlined)
		SM_TRY(sm_find_hosts(tree, rows));
	if (rows->count)
		qsort_r(rows->items, rows->count, sizeof(*rows->items), compare_rows,
			(void *)&opts->sorts_by_total);

	double least = (double)(top->of_subject.total ? top->of_subject.total : top->total) *
		       opts->min_percent / 100;
	size_t kept = 0;
	sm_for_each(row, rows)
		if (row->rank.total[SM_AFTER] && (double)row->rank.total[SM_AFTER] >= least)
			rows->items[kept++] = *row;
	rows->count = opts->limit ? SM_MIN(kept, opts->limit) : kept;
	return NULL;
}

static struct sm_error *list_neighbours(struct sm_top *top, const struct sm_call_tree *tree,
					const struct sm_table_opts *opts)
{
	SM_GUARD(sm_neighbourhood_free) struct sm_neighbourhood around = { &top->ranking, tree };
	SM_GUARD(sm_call_tree_free) struct sm_call_tree part = { 0 };
	SM_TRY(sm_neighbourhood_init(&around, opts->callers ? opts->callers : opts->callees));
	top->of_subject = around.of_subject;
	if (!opts->as_tree) {
		SM_TRY(opts->callers ? sm_rank_callers(&around) : sm_rank_callees(&around));
		return list_ranks(top, tree, opts);
	}
	SM_TRY(opts->callers ? sm_tree_of_callers(&around, &part)
			     : sm_tree_of_callees(&around, &part));
	return sm_outline(&part, &top->ranking, opts, opts->callers, &top->rows);
}

struct sm_error *sm_top_init(const struct sm_profile *profile, const struct sm_table_opts *opts,
			     struct sm_top *ret)
{
	struct sm_ranking *ranking = &ret->ranking;
	ranking->by = opts->by;
	SM_TRY(sm_value_view_init(profile, opts->event, opts->weight, &ret->view));
	SM_TRY(sm_value_view_total(profile, &ret->view, &ret->total));
	if (opts->by == SM_BY_THREAD) {
		SM_TRY(sm_ranking_add(ranking, SM_AFTER, profile, &ret->view));
		return list_ranks(ret, NULL, opts);
	}

	SM_GUARD(sm_call_tree_free) struct sm_call_tree tree = { 0 };
	SM_TRY(sm_ranking_make_tree(ranking, profile, &ret->view, &tree));

	if (opts->callers || opts->callees)
		return list_neighbours(ret, &tree, opts);
	if (opts->as_tree)
		return sm_outline(&tree, ranking, opts, false, &ret->rows);
	SM_TRY(sm_ranking_add_tree(ranking, SM_AFTER, &tree));
	return list_ranks(ret, &tree, opts);
}

void sm_top_free(struct sm_top *top)
{
	sm_vec_free(&top->rows);
	sm_ranking_free(&top->ranking);
	sm_value_view_free(&top->view);
}
