#include "output/tables/tables.h"
#include "profile/changes.h"

static void put_head(struct sm_packer *out, const struct sm_changes *self)
{
	const struct sm_comparison *sides = &self->sides;
	double before = sm_real_value(&sides->before, sides->before_total),
	       after = sm_real_value(&sides->after, sides->after_total);
	if (self->opts->style == SM_STYLE_JSON) {
		sm_put_json_head(out, &sides->after, self->opts->by);
		sm_put(out, ", \"before\": ");
		sm_put_decimal(out, sides->before_total, sides->before.decimals);
		sm_put(out, ", \"after\": ");
		sm_put_decimal(out, sides->after_total, sides->after.decimals);
		sm_print(out, ", \"normalized\": %s, \"rows\": ",
			 self->opts->normalize ? "true" : "false");
	} else if (self->opts->style == SM_STYLE_TABLE) {
		sm_put_printable(out, sm_text_of(sides->after.name));
		sm_put(out, ": ");
		sm_put_amount(out, before, sides->after.unit);
		sm_put(out, " before, ");
		sm_put_amount(out, after, sides->after.unit);
		sm_put(out, " after");
		if (before > 0) {
			sm_put(out, after > before ? " (+" : " (");
			sm_put_fixed(out, 100 * (after - before) / before, 2);
			sm_put(out, "%)");
		}
		sm_put(out, self->opts->normalize
				    ? "\nThe values from before are scaled to the same total.\n\n"
				    : "\n\n");
	}
}

static void put_row(struct sm_grid *grid, const struct sm_changes *self, const struct sm_rank *rank)
{
	const struct sm_comparison *sides = &self->sides;
	for (int is_total = false; is_total <= true; is_total++) {
		const uint64_t *values = is_total ? rank->total : rank->self;
		if (grid->style != SM_STYLE_TABLE || !is_total) {
			sm_put_cell(grid, sm_value_before(sides, values[SM_BEFORE]),
				    sides->after.unit, false);
			sm_put_cell(grid, sm_value_after(sides, values[SM_AFTER]),
				    sides->after.unit, false);
			sm_put_cell(grid, sm_change_of(self, values), sides->after.unit, true);
		}
		sm_put_share(grid, sm_change_of(self, values),
			     sm_value_before(sides, sides->before_total), true);
	}
	sm_grid_text(grid, rank->name);
}

struct sm_error *sm_put_diff(struct sm_packer *out, const struct sm_profile *before,
			     const struct sm_profile *after, const struct sm_table_opts *opts,
			     double *growth)
{
	SM_GUARD(sm_changes_free) struct sm_changes self = { 0 };
	SM_GUARD(sm_grid_free) struct sm_grid grid = { out, opts->style, .width = opts->width };
	SM_TRY(sm_changes_init(before, after, opts, &self));
	*growth = self.growth;

	put_head(out, &self);
	if (opts->style == SM_STYLE_TABLE)
		sm_grid_header(&grid,
			       (const char *[]){ "before", "after", "change", "self%", "total%",
						 sm_grouping_name(opts->by), NULL });
	else
		sm_grid_header(&grid, (const char *[]){ "self_before", "self_after", "self_change",
							"self_change_percent", "total_before",
							"total_after", "total_change",
							"total_change_percent", "name", NULL });
	for (size_t i = 0; i < self.row_count; i++)
		put_row(&grid, &self, &self.ranking.ranks.items[i]);
	sm_grid_finish(&grid);
	sm_put(out, opts->style == SM_STYLE_JSON ? "}\n" : "");
	return NULL;
}
