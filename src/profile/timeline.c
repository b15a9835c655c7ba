#include "profile/timeline.h"

static int compare_entries(const void *left, const void *right)
{
	const struct sm_timed_sample *a = left, *b = right;
	if (a->time != b->time)
		return SM_COMPARE(a->time, b->time);
	return a->measure != b->measure ? SM_COMPARE(a->measure, b->measure)
					: SM_COMPARE(a->sample, b->sample);
}

static struct sm_error *add_timeless(const struct sm_profile *profile, uint16_t id,
				     struct sm_entries *ret)
{
	const struct sm_measure *measure = &profile->measures.items[id];
	const struct sm_column *counts = &profile->columns.items[measure->count_column],
			       *weights = &profile->columns.items[measure->weight_column];
	size_t rows = SM_MAX(counts->values.count, weights->values.count);
	SM_AUTO_FREE struct {
		uint64_t count, weight;
	} *timed = rows ? calloc(rows, sizeof(*timed)) : NULL;
	if (!rows)
		return NULL;
	SM_TRY_ALLOC(timed);
	sm_for_each(sample, &profile->timed_samples) {
		if (sample->measure == id && sample->sample < rows) {
			timed[sample->sample].count++;
			timed[sample->sample].weight += sample->weight;
		}
	}
	bool counts_samples = sm_measure_counts_samples(profile, measure);
	for (uint32_t row = 0; row < rows; row++) {
		uint64_t count = sm_column_get(counts, row) - timed[row].count,
			 weight = sm_column_get(weights, row) - timed[row].weight;
		if (count || weight)
			SM_TRY_ALLOC(sm_vec_push(
				ret, (struct sm_entry){ { 0, weight, row, SM_NO_CPU, id },
							counts_samples ? count : 1 }));
	}
	return NULL;
}

struct sm_error *sm_list_entries(const struct sm_profile *profile, struct sm_entries *ret)
{
	sm_for_each(sample, &profile->timed_samples)
		SM_TRY_ALLOC(sm_vec_push(ret, (struct sm_entry){ *sample, 1 }));
	sm_vec_sort(ret, compare_entries);
	for (size_t id = 0; id < profile->measures.count; id++)
		SM_TRY(add_timeless(profile, (uint16_t)id, ret));
	return NULL;
}
