#include "profile/runs.h"

void sm_run_set_free(struct sm_run_set *set)
{
	sm_for_each(run, &set->runs)
		sm_value_view_free(&run->view);
	sm_vec_free(&set->runs);
}

/* Samples of uneven weight are noisier than their number says, so the grain leans to heavy ones. */
static void count_samples(struct sm_run *run)
{
	const struct sm_profile *profile = run->profile;
	const struct sm_measure *main = run->view.measure;
	run->has_counts = main && !main->group && sm_measure_counts_samples(profile, main);
	if (!run->has_counts)
		return;
	double squares = 0;
	sm_for_each(measure, &profile->measures) {
		sm_for_each(column, &run->view.columns) {
			if (*column != measure->count_column && *column != measure->weight_column)
				continue;
			const struct sm_column *values = &profile->columns.items[*column],
					       *counts = &profile->columns
								  .items[measure->count_column];
			run->samples += (double)measure->samples;
			for (size_t id = 0; id < values->values.count; id++) {
				double value = sm_real_value(&run->view, values->values.items[id]);
				squares += value * value /
					   (double)SM_MAX(sm_column_get(counts, id), UINT64_C(1));
			}
		}
	}
	run->grain = run->total ? squares / sm_real_value(&run->view, run->total) : 0;
}

/* Gives the run the value that the first of its side has. */
static struct sm_error *view_like_first(struct sm_run *run, const struct sm_run *first,
					const char *event, enum sm_weight weight)
{
	if (run->is_bare != first->is_bare)
		return sm_error_mismatch(
			run->name, "the runs of %s cannot be compared: only some are folded stacks",
			sm_side_name(run->side));
	if (sm_has_both_sides(run->profile))
		event = run->side == SM_AFTER ? "after" : "before";
	else
		event = run->is_bare ? NULL : event ? event : first->view.name;
	struct sm_error *err = sm_value_view_init(run->profile, event, weight, &run->view);
	if (err && sm_error_code(err) == SM_ERROR_MISMATCH) {
		struct sm_error *wider = sm_error_mismatch(
			run->name, "it cannot be compared with the other runs of %s: %s",
			sm_side_name(run->side), sm_error_message(err));
		sm_error_free(err);
		return wider;
	}
	SM_TRY(err);
	if (!run->is_bare && strcmp(run->view.unit, first->view.unit) != 0)
		return sm_error_mismatch(
			run->name, "it cannot be compared: it has %s in %s, and another run in %s",
			run->view.name, run->view.unit, first->view.unit);
	return sm_value_view_total(run->profile, &run->view, &run->total);
}

static struct sm_error *add_side(struct sm_run_set *self, enum sm_side side,
				 const struct sm_runs *given, const char *event,
				 struct sm_comparison *firsts)
{
	struct sm_value_view *first_view = side == SM_AFTER ? &firsts->after : &firsts->before;
	self->counts[side] = given->count;
	self->unread[side] = given->unread;
	for (size_t i = 0; i < given->count; i++) {
		const struct sm_profile *profile = given->profiles[i];
		SM_TRY_ALLOC(sm_vec_push(
			&self->runs,
			(struct sm_run){ profile, given->names ? given->names[i] : NULL, side,
					 .is_bare = sm_has_bare_values(profile) ||
						    sm_has_both_sides(profile) }));
		struct sm_run *run = sm_vec_last(&self->runs);
		if (i) {
			SM_TRY(view_like_first(run, run - i, event, firsts->weight));
		} else {
			run->view = *first_view;
			run->total = side == SM_AFTER ? firsts->after_total : firsts->before_total;
			first_view->columns = (struct sm_ids){ 0 };
		}
		count_samples(run);
	}
	return NULL;
}

struct sm_error *sm_run_set_init(const struct sm_runs *sides, const struct sm_table_opts *opts,
				 struct sm_run_set *ret)
{
	SM_GUARD(sm_comparison_free) struct sm_comparison firsts = { 0 };
	SM_TRY(sm_compare(sides[SM_BEFORE].profiles[0], sides[SM_AFTER].profiles[0], opts->event,
			  opts->weight, opts->normalize, &firsts));
	if (firsts.is_mixed && opts->by != SM_BY_FUNCTION)
		return sm_error_mismatch(
			NULL,
			"the profiles cannot be compared in that way: folded stacks have only functions");
	ret->event = firsts.after.name;
	ret->unit = firsts.after.unit;
	ret->weight = firsts.weight;
	ret->is_mixed = firsts.is_mixed;
	SM_TRY(add_side(ret, SM_AFTER, &sides[SM_AFTER], opts->event, &firsts));
	SM_TRY(add_side(ret, SM_BEFORE, &sides[SM_BEFORE], opts->event, &firsts));

	const struct sm_run *named =
		sm_first_run(ret, ret->runs.items->is_bare ? SM_BEFORE : SM_AFTER);
	ret->has_counts = true;
	sm_for_each(run, &ret->runs) {
		double total = sm_real_value(&run->view, run->total);
		/* Beside a recording, it is known what the values of folded stacks stand for. */
		if (ret->is_mixed && run->is_bare && named->grain > 0) {
			run->grain = named->grain;
			run->samples = __builtin_round(total * named->samples /
						       sm_real_value(&named->view, named->total));
		}
		ret->has_counts &= run->has_counts;
		ret->mean_totals[run->side] += total / (double)ret->counts[run->side];
		ret->samples[run->side] += run->samples;
		ret->grains[run->side] = SM_MAX(ret->grains[run->side], run->grain);
	}
	return NULL;
}

size_t sm_median_run(const struct sm_run_set *set, enum sm_side side)
{
	const struct sm_run *runs = sm_first_run(set, side);
	size_t count = set->counts[side];
	for (size_t i = 0;; i++) {
		double total = sm_real_value(&runs[i].view, runs[i].total);
		size_t below = 0, above = 0;
		for (const struct sm_run *other = runs; other < runs + count; other++) {
			below += sm_real_value(&other->view, other->total) < total;
			above += sm_real_value(&other->view, other->total) > total;
		}
		if (below <= count / 2 && above <= count / 2)
			return i;
	}
}
