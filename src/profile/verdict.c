#include "profile/verdict.h"

#include "base/text.h"

enum { FEWEST_SAMPLES = 10, FEWEST_BARE_VALUES = 2 };

void sm_judgement_free(struct sm_judgement *judgement)
{
	free(judgement->flaw);
	free(judgement->flawed_run);
}

bool sm_exceeds_limit(const struct sm_judgement *self, const struct sm_changes *changes,
		      const struct sm_change *row)
{
	return sm_percent_of(changes, sm_change_of(row->self)) > self->limit;
}

static bool is_too_large(const struct sm_judgement *self, const struct sm_changes *changes,
			 const struct sm_change *row)
{
	return sm_exceeds_limit(self, changes, row) &&
	       (!self->needs_significance || sm_is_significant(row));
}

bool sm_fails(const struct sm_judgement *self, const struct sm_changes *changes,
	      const struct sm_change *row)
{
	return self->verdict == SM_VERDICT_REGRESSION && is_too_large(self, changes, row);
}

/* What is missing from a run would look like a gain after, and like a loss before. */
static const char *loss_in(const struct sm_run *run)
{
	const uint64_t *stats = run->profile->stats;
	return stats[SM_STAT_DAMAGED_INPUTS]   ? "is damaged"
	       : stats[SM_STAT_CUT_INPUTS]     ? "is cut short"
	       : stats[SM_STAT_SKIPPED_INPUTS] ? "lacks an input that could not be read"
					       : NULL;
}

/* Sets the flaw, if the run has one. */
static struct sm_error *check_run(struct sm_judgement *self, const struct sm_run *run,
				  uint32_t min_samples)
{
	uint32_t fewest = min_samples	 ? min_samples
			  : run->is_bare ? FEWEST_BARE_VALUES
					 : FEWEST_SAMPLES;
	/* A heap in which all was freed is an answer. */
	bool is_heap = run->view.measure && run->view.measure->group && run->profile->samples.count;
	bool is_empty = !is_heap && (!run->total || (run->has_counts && run->samples == 0));
	if (!loss_in(run) && !is_empty && !(run->has_counts && run->samples < fewest))
		return NULL;

	SM_AUTO_FREE char *scarcity =
		is_empty ? strdup("has no samples")
			 : sm_format("has only %.0f sample%s, and %u are needed", run->samples,
				     run->samples == 1 ? "" : "s", fewest);
	SM_TRY_ALLOC(scarcity);
	const char *problem = loss_in(run) ? loss_in(run) : scarcity;
	self->flaw = sm_format(run->name ? " (%s) %s" : "%s %s", sm_side_name(run->side), problem);
	SM_TRY_ALLOC(self->flaw && (!run->name || (self->flawed_run = strdup(run->name))));
	return NULL;
}

static struct sm_error *find_flaw(struct sm_judgement *self, const struct sm_changes *changes,
				  uint32_t min_samples)
{
	for (enum sm_side side = 0; side < SM_SIDE_COUNT; side++)
		if (!self->flaw && changes->set.unread[side])
			SM_TRY_ALLOC(self->flaw = sm_format(
					     "%zu of the runs of %s could not be read",
					     changes->set.unread[side], sm_side_name(side)));
	sm_for_each(run, &changes->set.runs)
		if (!self->flaw)
			SM_TRY(check_run(self, run, min_samples));
	if (!self->flaw && self->needs_significance && changes->basis == SM_MARGINS_NONE)
		SM_TRY_ALLOC(
			self->flaw = strdup(
				"the values are not counts of samples, so a confidence takes several runs"));
	return NULL;
}

struct sm_error *sm_judge(const struct sm_changes *changes, const struct sm_gate_opts *opts,
			  struct sm_judgement *ret)
{
	ret->limit = opts->has_limit ? opts->limit : 0;
	ret->needs_significance = opts->confidence > 0;
	if (!opts->has_limit && !ret->needs_significance)
		return NULL;
	SM_TRY(find_flaw(ret, changes, opts->min_samples));
	if (ret->flaw) {
		ret->verdict = SM_VERDICT_UNMEASURED;
		return NULL;
	}

	sm_for_each(row, &changes->rows)
		ret->failing_rows += is_too_large(ret, changes, row);
	sm_for_each(row, &changes->rows)
		if ((!ret->failing_rows || is_too_large(ret, changes, row)) &&
		    sm_change_of(row->self) >
			    (ret->worst_row ? sm_change_of(ret->worst_row->self) : 0))
			ret->worst_row = row;
	ret->verdict = ret->failing_rows || is_too_large(ret, changes, &changes->whole)
			       ? SM_VERDICT_REGRESSION
			       : SM_VERDICT_PASS;
	return NULL;
}
