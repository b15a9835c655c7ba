#include "output/tables/tables.h"
#include "profile/ranking.h"

static int compare_ranks(const void *left, const void *right, void *sorts_by_total)
{
	const struct sm_rank *a = left, *b = right;
	int by_self = SM_COMPARE(b->self[SM_AFTER], a->self[SM_AFTER]),
	    by_total = SM_COMPARE(b->total[SM_AFTER], a->total[SM_AFTER]);
	int order = (*(const bool *)sorts_by_total && by_total) || !by_self ? by_total : by_self;
	return order ? order : strcmp(a->name, b->name);
}

static void put_value(struct sm_grid *grid, const struct sm_value_view *view, uint64_t value,
		      uint64_t whole)
{
	if (grid->style == SM_STYLE_TABLE)
		sm_put_amount(&grid->cell, sm_real_value(view, value), view->unit);
	else
		sm_put_decimal(&grid->cell, value, view->decimals);
	sm_grid_end_cell(grid, SM_CELL_NUMBER);
	sm_put_share(grid, (double)value, (double)whole, false);
}

static void put_head(struct sm_packer *out, const struct sm_value_view *view, uint64_t total,
		     const struct sm_table_opts *opts)
{
	if (opts->style == SM_STYLE_JSON) {
		sm_put_json_head(out, view, opts->by);
		sm_put(out, ", \"total\": ");
		sm_put_decimal(out, total, view->decimals);
		sm_put(out, ", \"rows\": ");
	} else if (opts->style == SM_STYLE_TABLE) {
		sm_put_printable(out, sm_text_of(view->name));
		sm_put(out, ": ");
		sm_put_amount(out, sm_real_value(view, total), view->unit);
		sm_put(out, " in all\n\n");
	}
}

struct sm_error *sm_put_top(struct sm_packer *out, const struct sm_profile *profile,
			    const struct sm_table_opts *opts)
{
	SM_GUARD(sm_value_view_free) struct sm_value_view view;
	SM_TRY(sm_value_view_init(profile, opts->event, opts->weight, &view));
	SM_GUARD(sm_ranking_free) struct sm_ranking ranking = { opts->by };
	SM_GUARD(sm_grid_free) struct sm_grid grid = { out, opts->style, .width = opts->width };
	uint64_t total;
	SM_TRY(sm_value_view_total(profile, &view, &total));
	SM_TRY(sm_ranking_add(&ranking, SM_AFTER, profile, &view));
	if (ranking.ranks.count)
		qsort_r(ranking.ranks.items, ranking.ranks.count, sizeof(struct sm_rank),
			compare_ranks, (void *)&opts->sorts_by_total);

	bool is_table = opts->style == SM_STYLE_TABLE, shows_binary = false;
	sm_for_each(rank, &ranking.ranks)
		shows_binary |=
			opts->by < SM_BY_BINARY && (!is_table || !rank->binary || *rank->binary);
	put_head(out, &view, total, opts);
	sm_grid_header(&grid, (const char *[]){ "self", is_table ? "self%" : "self_percent",
						"total", is_table ? "total%" : "total_percent",
						is_table ? sm_grouping_name(opts->by) : "name",
						shows_binary ? "binary" : NULL, NULL });
	for (size_t i = 0; i < ranking.ranks.count && (!opts->limit || i < opts->limit); i++) {
		const struct sm_rank *rank = &ranking.ranks.items[i];
		if (!rank->total[SM_AFTER])
			break;
		put_value(&grid, &view, rank->self[SM_AFTER], total);
		put_value(&grid, &view, rank->total[SM_AFTER], total);
		sm_grid_text(&grid, rank->name);
		if (shows_binary)
			sm_grid_text(&grid, !rank->binary ? "(several)"
					    : is_table	  ? sm_base_name(rank->binary)
							  : rank->binary);
	}
	sm_grid_finish(&grid);
	sm_put(out, opts->style == SM_STYLE_JSON ? "}\n" : "");
	return NULL;
}
