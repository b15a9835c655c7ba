#include "pipeline/rewrite/selection.h"

#include "pipeline/intake/intake.h"

static int compare_chosen(const void *left, const void *right)
{
	const struct sm_chosen *a = left, *b = right;
	return a->time != b->time ? SM_COMPARE(a->time, b->time) : SM_COMPARE(a->tid, b->tid);
}

struct sm_error *sm_choose_by_names(const struct sm_setup *setup,
				    const struct sm_rereadable *recording, struct sm_choice *ret)
{
	SM_GUARD(sm_draft_free) struct sm_draft draft = { 0 };
	SM_GUARD(sm_opened_close) struct sm_opened opened = { 0 };
	SM_GUARD(sm_profile_free_at) struct sm_profile *profile = NULL;
	if (!(ret->applies = setup->opts.focus || setup->opts.ignore))
		return NULL;
	SM_TRY(sm_draft_init(setup, &draft));
	draft.opts.timeline = true;
	draft.builder.filter.needs |= SM_KNOWS_TIME | SM_KNOWS_THREAD;
	SM_TRY(sm_proguard_load(&draft.recorded.proguard, setup->opts.proguard_mappings));
	SM_TRY(sm_rereadable_open(recording, &setup->callbacks, &opened.reader));
	SM_TRY(sm_take_in(&draft, &opened, SM_DRIVER_BEST));
	SM_TRY(sm_draft_finish(&draft, &profile));
	sm_for_each(timed, &profile->timed_samples)
		SM_TRY_ALLOC(sm_vec_push(
			&ret->samples,
			(struct sm_chosen){ (uint64_t)timed->time,
					    sm_thread_of(profile, timed->sample)->key.tid }));
	sm_vec_sort(&ret->samples, compare_chosen);
	return NULL;
}

bool sm_choice_has(const struct sm_choice *choice, const struct sm_sample_id *id)
{
	struct sm_chosen key = { id->time, id->tid };
	return !choice->applies ||
	       (choice->samples.count && bsearch(&key, choice->samples.items, choice->samples.count,
						 sizeof(key), compare_chosen));
}

struct sm_error *sm_close_counter_gaps(struct sm_counter_gaps *gaps,
				       const struct sm_perf_sample *sample, bool is_kept)
{
	for (size_t i = 0; i < sm_sample_counter_count(sample); i++) {
		struct sm_counter counter = sm_sample_counter(sample, i);
		struct sm_counter_key key = sm_counter_key_of(sample, counter);
		struct sm_counter_gap *gap = sm_table_put(gaps, &key);
		SM_TRY_ALLOC(gap);
		if (counter.value < gap->value)
			gap->value = gap->dropped = 0; /* it started again */
		gap->dropped += is_kept ? 0 : counter.value - gap->value;
		gap->value = counter.value;
		uint64_t total = counter.value - gap->dropped;
		total = sample->counters.swap ? __builtin_bswap64(total) : total;
		memcpy((uint8_t *)counter.stored_at, &total, sizeof(total));
	}
	return NULL;
}
