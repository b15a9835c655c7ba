#include "output/tables/diff_words.h"

void sm_put_percent(struct sm_packer *out, const struct sm_changes *changes, double value)
{
	if (changes->whole.self[SM_BEFORE] == 0)
		return;
	sm_put(out, value > 0 ? "+" : "");
	sm_put_fixed(out, sm_percent_of(changes, value), 2);
	sm_put(out, "%");
}

void sm_put_margin(struct sm_packer *out, const struct sm_changes *changes, double margin)
{
	if (changes->whole.self[SM_BEFORE] == 0 || !(margin > 0))
		return;
	/* With few runs, those of tiny rows are vast, and would only widen the table. */
	double percent = sm_percent_of(changes, margin);
	sm_put(out, percent < 1000 ? "\u00b1" : ">");
	sm_put_fixed(out, percent < 1000 ? percent : 999, percent < 100 ? 2 : 0);
	sm_put(out, "%");
}

static void put_setting(struct sm_packer *out, double percent)
{
	sm_put_decimal(out, (uint64_t)__builtin_llround(SM_MIN(percent, 1e12) * 1e6), 6);
	sm_put(out, "%");
}

static void put_with_margin(struct sm_packer *out, const struct sm_changes *changes, double change,
			    double margin)
{
	sm_put_percent(out, changes, change);
	sm_put(out, margin > 0 && changes->whole.self[SM_BEFORE] > 0 ? " " : "");
	sm_put_margin(out, changes, margin);
}

static void put_totals(struct sm_packer *out, const struct sm_changes *changes, sm_quoter *quote)
{
	const struct sm_run_set *set = &changes->set;
	double before = set->mean_totals[SM_BEFORE], after = set->mean_totals[SM_AFTER];
	quote(out, sm_text_of(set->event));
	sm_put(out, ": ");
	sm_put_amount(out, before, set->unit);
	sm_put(out, " before, ");
	sm_put_amount(out, after, set->unit);
	sm_put(out, " after");
	if (before > 0) {
		sm_put(out, after > before ? " (+" : " (");
		sm_put_fixed(out, 100 * (after - before) / before, 2);
		sm_put(out, changes->whole.margin > 0 ? "% " : "%");
		sm_put_margin(out, changes, changes->whole.margin);
		sm_put(out, ")");
	}
	sm_put(out, "\n");
}

static void put_counts(struct sm_packer *out, const struct sm_run_set *set, enum sm_side side)
{
	sm_print(out, "%zu run%s", set->counts[side], set->counts[side] == 1 ? "" : "s");
	if (!set->has_counts)
		return;
	sm_put(out, " with ");
	sm_put_amount(out, set->samples[side], "count");
	sm_put(out, set->samples[side] == 1 ? " sample" : " samples");
}

void sm_put_summary(struct sm_packer *out, const struct sm_changes *changes, sm_quoter *quote,
		    const char *bullet)
{
	const struct sm_run_set *set = &changes->set;
	sm_put(out, bullet);
	put_totals(out, changes, quote);
	sm_put(out, bullet);
	put_counts(out, set, SM_BEFORE);
	sm_put(out, " before, ");
	put_counts(out, set, SM_AFTER);
	sm_put(out, set->runs.count > 2 ? " after; values are for one run.\n" : " after.\n");
	if (set->is_mixed ||
	    (set->runs.items->is_bare && changes->basis == SM_MARGINS_FROM_SAMPLES))
		sm_print(out, "%sThe values of folded stacks are taken for %s.\n", bullet,
			 set->is_mixed && set->weight == SM_WEIGHT_PERIOD ? "weights"
									  : "counts of samples");
	if (changes->opts.normalize)
		sm_print(out, "%sThe values from before are scaled to the same total.\n", bullet);
	if (changes->basis == SM_MARGINS_NONE || changes->whole.self[SM_BEFORE] == 0)
		return;
	sm_put(out, bullet);
	put_setting(out, changes->confidence);
	sm_put(out,
	       changes->basis == SM_MARGINS_FROM_RUNS
		       ? " margins for all rows together, from the spread between runs.\n"
		       : " margins from sample counts alone, which understates the noise: give several runs.\n");
}

static void put_growth(struct sm_packer *out, const struct sm_changes *changes,
		       const struct sm_change *row, sm_quoter *quote)
{
	if (row->name)
		quote(out, sm_text_of(row->name));
	sm_put(out, row->name ? " went from " : "the whole went from ");
	sm_put_amount(out, row->self[SM_BEFORE], changes->set.unit);
	sm_put(out, " to ");
	sm_put_amount(out, row->self[SM_AFTER], changes->set.unit);
	if (changes->whole.self[SM_BEFORE] == 0)
		return;
	sm_put(out, " (");
	put_with_margin(out, changes, sm_change_of(row->self), row->margin);
	sm_put(out, row->name ? " of the earlier total)" : ")");
}

static void put_regression(struct sm_packer *out, const struct sm_changes *changes,
			   const struct sm_judgement *judgement, sm_quoter *quote)
{
	size_t failing = judgement->failing_rows;
	put_growth(out, changes, failing ? judgement->worst_row : &changes->whole, quote);
	sm_put(out, ", which is above ");
	put_setting(out, judgement->limit);
	if (failing > 1)
		sm_print(out, "; so %s %zu more", failing == 2 ? "is" : "are", failing - 1);
	if (failing && sm_fails(judgement, changes, &changes->whole)) {
		sm_put(out, failing > 1 ? ", and the whole (" : "; so is the whole (");
		put_with_margin(out, changes, sm_change_of(changes->whole.self),
				changes->whole.margin);
		sm_put(out, ")");
	} else if (!failing && judgement->worst_row) {
		sm_put(out, "; most of all, ");
		put_growth(out, changes, judgement->worst_row, quote);
	}
}

/* A pass that rests on wide margins must not read like proof that nothing grew. */
static void put_pass(struct sm_packer *out, const struct sm_changes *changes,
		     const struct sm_judgement *judgement, sm_quoter *quote)
{
	const struct sm_change *doubt = judgement->worst_row;
	if (!doubt || !sm_exceeds_limit(judgement, changes, doubt))
		doubt = &changes->whole;
	if (sm_exceeds_limit(judgement, changes, doubt)) {
		put_growth(out, changes, doubt, quote);
		sm_put(out, ", but that may be noise; more runs would tell");
	} else {
		sm_put(out, "nothing grew by more than ");
		put_setting(out, judgement->limit);
		sm_put(out, " of the earlier total");
	}
}

void sm_put_reason(struct sm_packer *out, const struct sm_changes *changes,
		   const struct sm_judgement *judgement, sm_quoter *quote)
{
	if (judgement->flawed_run)
		quote(out, sm_text_of(judgement->flawed_run));
	if (judgement->verdict == SM_VERDICT_UNMEASURED)
		sm_put(out, judgement->flaw);
	else if (judgement->verdict == SM_VERDICT_REGRESSION)
		put_regression(out, changes, judgement, quote);
	else if (judgement->verdict == SM_VERDICT_PASS)
		put_pass(out, changes, judgement, quote);
}
