#include "profile/changes.h"

#include "profile/matching.h"
#include <math.h>

enum { USUAL_CONFIDENCE = 95 };

double sm_change_of(const double *values)
{
	double change = values[SM_AFTER] - values[SM_BEFORE];
	/* Scaling leaves a residue where nothing has changed. */
	return fabs(change) > 1e-12 * values[SM_AFTER] ? change : 0;
}

double sm_percent_of(const struct sm_changes *self, double value)
{
	return value == 0 ? 0 : 100 * value / self->whole.self[SM_BEFORE];
}

double sm_largest_growth(const struct sm_changes *self)
{
	double most = fmax(sm_change_of(self->whole.self), 0);
	sm_for_each(row, &self->rows)
		most = fmax(most, sm_change_of(row->self));
	return sm_percent_of(self, most);
}

static void add_values(struct sm_change *row, enum sm_side side, size_t runs, double self,
		       double total)
{
	sm_spread_add(&row->spreads[side], self);
	row->self[side] = row->spreads[side].sum / (double)runs;
	row->total[side] += total / (double)runs;
}

/* To normalize, every run is brought to the mean total of those from after. */
static double scale_of(const struct sm_changes *self, double total)
{
	return self->opts.normalize && total > 0 ? self->set.mean_totals[SM_AFTER] / total : 1;
}

static struct sm_error *add_run(struct sm_changes *self, struct sm_matching *matching,
				const struct sm_run *run)
{
	SM_GUARD(sm_ranking_free) struct sm_ranking ranking = { 0 };
	SM_TRY(sm_matching_rank(matching, run->side, run->profile, &run->view, &ranking));
	size_t known = self->rows.count, runs = self->set.counts[run->side];
	SM_TRY_ALLOC(sm_vec_fill_to(&self->rows, sm_strings_count(&matching->keys)));

	double total = sm_real_value(&run->view, run->total), scale = scale_of(self, total);
	add_values(&self->whole, run->side, runs, total * scale, total * scale);
	sm_for_each(rank, &ranking.ranks) {
		sm_string key = sm_key_of(matching, rank);
		struct sm_change *row = &self->rows.items[key];
		if (key >= known)
			row->binary = rank->binary;
		else if (row->binary && (!rank->binary || strcmp(row->binary, rank->binary) != 0))
			row->binary = NULL;
		add_values(row, run->side, runs,
			   sm_real_value(&run->view, rank->self[SM_AFTER]) * scale,
			   sm_real_value(&run->view, rank->total[SM_AFTER]) * scale);
	}
	return NULL;
}

/* Folded stacks have the thread as their root frame, where a recording has none. */
static struct sm_error *forget_thread_frames(struct sm_changes *self,
					     const struct sm_matching *matching)
{
	SM_GUARD(sm_strings_free) struct sm_strings threads = { 0 };
	sm_for_each(run, &self->set.runs)
		SM_TRY(sm_find_thread_frames(run->profile, &threads));
	sm_for_each(thread, &threads.texts) {
		sm_string name = sm_strings_find(&matching->names, *thread);
		if (!name || !matching->key_of.items)
			continue;
		struct sm_change *row = &self->rows.items[matching->key_of.items[name]];
		if (row->self[SM_BEFORE] == 0 && row->self[SM_AFTER] == 0)
			*row = (struct sm_change){ 0 };
	}
	return NULL;
}

/*
 * Of a difference that only sampling makes: Poisson's, or the binomial one for shares. It is taken
 * at the larger side, since a row that happened to get no samples is not certain.
 */
static double sampling_variance(const struct sm_changes *self, const struct sm_change *row)
{
	const struct sm_run_set *set = &self->set;
	double grain = 0, value = fmax(row->self[SM_BEFORE], row->self[SM_AFTER]);
	for (int side = 0; side < SM_SIDE_COUNT; side++)
		grain += set->grains[side] * scale_of(self, set->mean_totals[side]) /
			 (double)set->counts[side];
	if (self->opts.normalize && value > 0)
		value *= fmax(1 - fmin(row->self[SM_BEFORE], row->self[SM_AFTER]) /
					      self->whole.self[SM_AFTER],
			      0);
	return value * grain;
}

static double size_of(const struct sm_change *row)
{
	return row->spreads[SM_BEFORE].sum + row->spreads[SM_AFTER].sum;
}

/*
 * A weighted Bonferroni correction: the whole gets half of the risk, and the rows share the rest by
 * their size. So thousands of tiny rows do not hide a change in a large one. Where nothing has
 * changed, a size over both sides says nothing about their difference.
 */
static double margin_of(const struct sm_changes *self, const struct sm_change *row)
{
	if (self->basis == SM_MARGINS_NONE)
		return NAN;
	if (size_of(row) == 0 || (self->opts.normalize && row == &self->whole))
		return 0;
	double risk = (1 - self->confidence / 100) * size_of(row) / size_of(&self->whole) /
		      (self->opts.normalize ? 1 : 2);
	double margin = self->set.has_counts
				? sm_margin_of_variance(sampling_variance(self, row), risk)
				: 0;
	/* A few runs may agree by luck, but cannot be steadier than their sampling. */
	return self->basis == SM_MARGINS_FROM_RUNS
		       ? fmax(margin, sm_margin_of_runs(row->spreads, self->set.counts, risk))
		       : margin;
}

static int compare_changes(const void *left, const void *right, void *sorts_by_total)
{
	const struct sm_change *a = left, *b = right;
	int by_self = SM_COMPARE(fabs(sm_change_of(b->self)), fabs(sm_change_of(a->self)));
	int by_total = SM_COMPARE(fabs(sm_change_of(b->total)), fabs(sm_change_of(a->total)));
	int order = (*(const bool *)sorts_by_total && by_total) || !by_self ? by_total : by_self;
	return order ? order : strcmp(a->name, b->name);
}

static struct sm_error *keep_changed(struct sm_changes *self, const struct sm_matching *matching)
{
	size_t kept = 0;
	for (sm_string key = 1, name; key < self->rows.count; key++) {
		struct sm_change row = self->rows.items[key];
		if (sm_change_of(row.self) == 0 && sm_change_of(row.total) == 0)
			continue;
		SM_TRY(sm_strings_intern(&self->names, sm_name_of_key(matching, key), &name));
		row.name = sm_strings_get(&self->names, name).chars;
		row.margin = margin_of(self, &row);
		self->rows.items[kept++] = row;
	}
	self->rows.count = kept;
	if (kept)
		qsort_r(self->rows.items, kept, sizeof(struct sm_change), compare_changes,
			&self->opts.sorts_by_total);
	self->row_count = self->opts.limit ? SM_MIN(kept, self->opts.limit) : kept;
	return NULL;
}

struct sm_error *sm_changes_init(const struct sm_runs *sides, const struct sm_table_opts *table,
				 const struct sm_gate_opts *opts, struct sm_changes *ret)
{
	SM_GUARD(sm_matching_free) struct sm_matching matching = { table->by, opts->exact_names };
	ret->opts = *table;
	ret->opts.event = NULL;
	ret->confidence = opts->confidence > 0 ? opts->confidence : USUAL_CONFIDENCE;
	SM_TRY(sm_run_set_init(sides, table, &ret->set));
	ret->basis = ret->set.runs.count > 2 ? SM_MARGINS_FROM_RUNS
		     : ret->set.has_counts   ? SM_MARGINS_FROM_SAMPLES
					     : SM_MARGINS_NONE;
	sm_for_each(run, &ret->set.runs)
		SM_TRY(add_run(ret, &matching, run));
	if (ret->set.is_mixed)
		SM_TRY(forget_thread_frames(ret, &matching));
	ret->whole.margin = margin_of(ret, &ret->whole);
	return keep_changed(ret, &matching);
}

struct sm_error *sm_changes_between(const struct sm_profile *before, const struct sm_profile *after,
				    const struct sm_table_opts *table, struct sm_changes *ret)
{
	const struct sm_runs sides[] = { [SM_AFTER] = { .profiles = &after, .count = 1 },
					 [SM_BEFORE] = { .profiles = &before, .count = 1 } };
	return sm_changes_init(sides, table, &(struct sm_gate_opts){ 0 }, ret);
}

void sm_changes_free(struct sm_changes *changes)
{
	sm_run_set_free(&changes->set);
	sm_strings_free(&changes->names);
	sm_vec_free(&changes->rows);
}
