#include "output/tables/tables.h"
#include "profile/comparison.h"
#include "profile/ranking.h"

struct differ {
	struct sm_comparison sides;
	const struct sm_table_opts *opts;
};

static double change_of(const struct differ *self, const uint64_t *values)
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
	const struct differ *self = context;
	const struct sm_rank *a = left, *b = right;
	int by_self = SM_COMPARE(__builtin_fabs(change_of(self, b->self)),
				 __builtin_fabs(change_of(self, a->self)));
	int by_total = SM_COMPARE(__builtin_fabs(change_of(self, b->total)),
				  __builtin_fabs(change_of(self, a->total)));
	int order = (self->opts->sorts_by_total && by_total) || !by_self ? by_total : by_self;
	return order ? order : strcmp(a->name, b->name);
}

static void put_head(struct sm_packer *out, const struct differ *self)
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

static void put_row(struct sm_grid *grid, const struct differ *self, const struct sm_rank *rank)
{
	const struct sm_comparison *sides = &self->sides;
	for (int is_total = false; is_total <= true; is_total++) {
		const uint64_t *values = is_total ? rank->total : rank->self;
		if (grid->style != SM_STYLE_TABLE || !is_total) {
			sm_put_cell(grid, sm_value_before(sides, values[SM_BEFORE]),
				    sides->after.unit, false);
			sm_put_cell(grid, sm_value_after(sides, values[SM_AFTER]),
				    sides->after.unit, false);
			sm_put_cell(grid, change_of(self, values), sides->after.unit, true);
		}
		sm_put_share(grid, change_of(self, values),
			     sm_value_before(sides, sides->before_total), true);
	}
	sm_grid_text(grid, rank->name);
}

struct sm_error *sm_put_diff(struct sm_packer *out, const struct sm_profile *before,
			     const struct sm_profile *after, const struct sm_table_opts *opts,
			     double *growth)
{
	SM_GUARD(sm_comparison_free) struct sm_comparison sides = { 0 };
	SM_GUARD(sm_ranking_free) struct sm_ranking ranking = { opts->by };
	SM_GUARD(sm_grid_free) struct sm_grid grid = { out, opts->style, .width = opts->width };
	SM_TRY(sm_compare(before, after, opts->event, opts->weight, opts->normalize, &sides));
	SM_TRY(sm_ranking_add(&ranking, SM_AFTER, after, &sides.after));
	SM_TRY(sm_ranking_add(&ranking, SM_BEFORE, before, &sides.before));
	struct differ self = { sides, opts };
	if (ranking.ranks.count)
		qsort_r(ranking.ranks.items, ranking.ranks.count, sizeof(struct sm_rank),
			compare_changes, &self);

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
	double most = change_of(
		&self,
		(uint64_t[]){ [SM_AFTER] = sides.after_total, [SM_BEFORE] = sides.before_total });
	for (size_t i = 0; i < ranking.ranks.count; i++) {
		const struct sm_rank *rank = &ranking.ranks.items[i];
		most = SM_MAX(most, change_of(&self, rank->self));
		if ((!opts->limit || i < opts->limit) &&
		    (change_of(&self, rank->self) != 0 || change_of(&self, rank->total) != 0))
			put_row(&grid, &self, rank);
	}
	sm_grid_finish(&grid);
	sm_put(out, opts->style == SM_STYLE_JSON ? "}\n" : "");
	*growth = most <= 0	       ? 0
		  : sides.before_total ? 100 * most / sm_value_before(&sides, sides.before_total)
				       : __builtin_inf();
	return NULL;
}
