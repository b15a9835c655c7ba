#include "profile/top.h"
#include "output/tables/tables.h"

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
	SM_GUARD(sm_top_free) struct sm_top top = { 0 };
	SM_GUARD(sm_grid_free) struct sm_grid grid = { out, opts->style, .width = opts->width };
	SM_TRY(sm_top_init(profile, opts, &top));

	bool is_table = opts->style == SM_STYLE_TABLE, shows_binary = false;
	sm_for_each(rank, &top.ranking.ranks)
		shows_binary |=
			opts->by < SM_BY_BINARY && (!is_table || !rank->binary || *rank->binary);
	put_head(out, &top.view, top.total, opts);
	sm_grid_header(&grid, (const char *[]){ "self", is_table ? "self%" : "self_percent",
						"total", is_table ? "total%" : "total_percent",
						is_table ? sm_grouping_name(opts->by) : "name",
						shows_binary ? "binary" : NULL, NULL });
	for (size_t i = 0; i < top.row_count; i++) {
		const struct sm_rank *rank = &top.ranking.ranks.items[i];
		put_value(&grid, &top.view, rank->self[SM_AFTER], top.total);
		put_value(&grid, &top.view, rank->total[SM_AFTER], top.total);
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
