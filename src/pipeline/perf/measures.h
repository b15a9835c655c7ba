/* What a sample adds to a profile: which measures, and with what weight. */
#pragma once

#include "profile/profile.h"
#include "record/recording.h"
#include "record/sample.h"

struct sm_share_of_sample {
	uint64_t weight;
	uint32_t measure;
};

struct sm_shares {
	SM_VEC_FIELDS(struct sm_share_of_sample);
};

struct sm_counter_reading {
	struct sm_counter_key {
		uint64_t id, tid;
	} key;
	uint64_t value;
};

/* Threads that inherit a counter share its id, but each counts for itself. */
static inline struct sm_counter_key sm_counter_key_of(const struct sm_perf_sample *sample,
						      struct sm_counter counter)
{
	return (struct sm_counter_key){ counter.id, sm_event_has(sample->id.event, SM_ATTR_INHERIT)
							    ? sample->id.tid
							    : 0 };
}

/* For one recording. All zeros is a new one. */
struct sm_measures {
	struct sm_ids by_event;
	uint32_t off_cpu_plus_one; /* if sm_off_cpu_applies() */
	SM_TABLE(struct sm_counter_reading) readings;
};

void sm_measures_free(struct sm_measures *measures);

/* Gives a measure to each event that the recording has gained. Inputs share those of one name. */
struct sm_error *sm_measures_update(struct sm_measures *measures, struct sm_recording *recording,
				    struct sm_profile *profile);

static inline uint64_t sm_weight_of(const struct sm_event *event, uint64_t period)
{
	return period ? period : SM_MAX(sm_event_fixed_period(event), UINT64_C(1));
}

/*
 * For a sample that has read counters: each gets what it has counted since its last reading, so
 * every such sample must pass through here, in order. `unknown` counts those with unknown ids.
 */
struct sm_error *sm_measures_read_counters(struct sm_measures *measures,
					   const struct sm_events *events,
					   const struct sm_perf_sample *sample, uint64_t *unknown,
					   struct sm_shares *ret);
