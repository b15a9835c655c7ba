#include "output/tables/diff.h"

#include "output/tables/diff_words.h"
#include "output/tables/tables.h"
#include <math.h>

static void put_number(struct sm_packer *out, const char *before, double value)
{
	sm_put(out, before);
	if (isnan(value)) {
		sm_put(out, "null");
	} else if (fabs(value) < 1e9) {
		sm_put(out, value < 0 ? "-" : "");
		sm_put_decimal(out, (uint64_t)llround(fabs(value) * 1e6), 6);
	} else {
		sm_put_fixed(out, value, 0);
	}
}

/* That of one run is exact, however large. */
static void put_total(struct sm_packer *out, const struct sm_run_set *set, enum sm_side side)
{
	const struct sm_run *run = sm_first_run(set, side);
	if (set->counts[side] == 1)
		sm_put_decimal(out, run->total, run->view.decimals);
	else
		put_number(out, "", set->mean_totals[side]);
}

static void put_json_verdict(struct sm_packer *out, const struct sm_changes *changes,
			     const struct sm_judgement *judgement)
{
	static const char *const verdicts[] = { [SM_VERDICT_PASS] = "pass",
						[SM_VERDICT_REGRESSION] = "regression",
						[SM_VERDICT_UNMEASURED] = "unmeasured" };
	if (judgement->verdict == SM_VERDICT_NONE) {
		sm_put(out, ", \"verdict\": null, \"reason\": null, \"limit_percent\": null");
		return;
	}
	SM_GUARD(sm_packer_free) struct sm_packer reason = { 0 };
	sm_put_reason(&reason, changes, judgement, sm_put_printable);
	out->failed |= reason.failed;
	sm_put_member(out, ", \"verdict\": ", verdicts[judgement->verdict]);
	sm_put(out, ", \"reason\": ");
	sm_put_json(out, (struct sm_text){ (const char *)reason.bytes.items, reason.bytes.count });
	put_number(out, ", \"limit_percent\": ", judgement->limit);
}

static void put_json_head(struct sm_packer *out, const struct sm_changes *changes,
			  const struct sm_judgement *judgement)
{
	static const char *const bases[] = { [SM_MARGINS_NONE] = "null",
					     [SM_MARGINS_FROM_SAMPLES] = "\"samples\"",
					     [SM_MARGINS_FROM_RUNS] = "\"runs\"" };
	const struct sm_run_set *set = &changes->set;
	double change = sm_change_of(changes->whole.self);
	sm_put_json_head(out, &sm_first_run(set, SM_AFTER)->view, changes->opts.by);
	sm_put(out, ", \"before\": ");
	put_total(out, set, SM_BEFORE);
	sm_put(out, ", \"after\": ");
	put_total(out, set, SM_AFTER);
	sm_print(out, ", \"normalized\": %s, \"runs_before\": %zu, \"runs_after\": %zu",
		 changes->opts.normalize ? "true" : "false", set->counts[SM_BEFORE],
		 set->counts[SM_AFTER]);
	put_number(out, ", \"samples_before\": ", set->has_counts ? set->samples[SM_BEFORE] : NAN);
	put_number(out, ", \"samples_after\": ", set->has_counts ? set->samples[SM_AFTER] : NAN);
	put_number(out, ", \"change_low\": ", change - changes->whole.margin);
	put_number(out, ", \"change_high\": ", change + changes->whole.margin);
	put_number(out, ", \"confidence\": ", changes->confidence);
	sm_print(out, ", \"intervals_from\": %s", bases[changes->basis]);
	put_json_verdict(out, changes, judgement);
	sm_put(out, ", \"rows\": ");
}

static void put_values(struct sm_grid *grid, const struct sm_changes *changes, const double *values)
{
	sm_put_cell(grid, values[SM_BEFORE], changes->set.unit, false);
	sm_put_cell(grid, values[SM_AFTER], changes->set.unit, false);
	sm_put_cell(grid, sm_change_of(values), changes->set.unit, true);
	sm_put_share(grid, sm_change_of(values), changes->whole.self[SM_BEFORE], true);
}

static void put_table_row(struct sm_grid *grid, const struct sm_changes *changes,
			  const struct sm_change *row, bool fails)
{
	put_values(grid, changes, row->self);
	sm_put_margin(&grid->cell, changes, row->margin);
	sm_put(&grid->cell, fails ? " !" : sm_is_significant(row) ? " *" : "  ");
	sm_grid_end_cell(grid, SM_CELL_NUMBER);
	sm_put_share(grid, sm_change_of(row->total), changes->whole.self[SM_BEFORE], true);
	sm_grid_text(grid, row->name);
}

static void put_truth(struct sm_grid *grid, bool truth)
{
	sm_put(&grid->cell, truth ? "true" : "false");
	sm_grid_end_cell(grid, SM_CELL_NUMBER);
}

static void put_data_row(struct sm_grid *grid, const struct sm_changes *changes,
			 const struct sm_change *row, bool fails)
{
	put_values(grid, changes, row->self);
	put_values(grid, changes, row->total);
	sm_grid_text(grid, row->name);
	for (int sign = -1; sign <= 1; sign += 2)
		if (isnan(row->margin))
			sm_grid_end_cell(grid, SM_CELL_NULL);
		else
			sm_put_cell(grid, sm_change_of(row->self) + sign * row->margin,
				    changes->set.unit, true);
	put_truth(grid, sm_is_significant(row));
	put_truth(grid, fails);
}

void sm_put_changes(struct sm_packer *out, const struct sm_changes *changes,
		    const struct sm_judgement *judgement)
{
	const struct sm_table_opts *opts = &changes->opts;
	SM_GUARD(sm_grid_free) struct sm_grid grid = { out, opts->style, .width = opts->width };
	if (opts->style == SM_STYLE_TABLE) {
		sm_put_summary(out, changes, sm_put_printable, "");
		sm_put(out, "\n");
		sm_grid_header(&grid,
			       (const char *[]){ "before", "after", "change", "self%", "margin  ",
						 "total%", sm_grouping_name(opts->by), NULL });
	} else {
		if (opts->style == SM_STYLE_JSON)
			put_json_head(out, changes, judgement);
		sm_grid_header(&grid, (const char *[]){ "self_before", "self_after", "self_change",
							"self_change_percent", "total_before",
							"total_after", "total_change",
							"total_change_percent", "name",
							"self_change_low", "self_change_high",
							"significant", "fails", NULL });
	}
	for (size_t i = 0; i < changes->row_count; i++) {
		const struct sm_change *row = &changes->rows.items[i];
		(opts->style == SM_STYLE_TABLE ? put_table_row : put_data_row)(
			&grid, changes, row, sm_fails(judgement, changes, row));
	}
	sm_grid_finish(&grid);
	sm_put(out, opts->style == SM_STYLE_JSON ? "}\n" : "");
}

struct sm_error *sm_put_diff(struct sm_packer *out, const struct sm_profile *before,
			     const struct sm_profile *after, const struct sm_table_opts *opts,
			     double *growth)
{
	SM_GUARD(sm_changes_free) struct sm_changes changes = { 0 };
	SM_TRY(sm_changes_between(before, after, opts, &changes));
	*growth = sm_largest_growth(&changes);
	sm_put_changes(out, &changes, &(struct sm_judgement){ SM_VERDICT_NONE });
	return NULL;
}
