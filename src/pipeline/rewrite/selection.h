/* Which samples a rewrite keeps, and keeping counters right across those that it drops. */
#pragma once

#include "pipeline/draft/setup.h"
#include "pipeline/intake/open.h"
#include "pipeline/perf/measures.h"

struct sm_chosen {
	uint64_t time, tid;
};

/* The samples whose frames' names pass `focus` and `ignore`, known by their time and thread. */
struct sm_choice {
	bool applies;
	SM_VEC(struct sm_chosen) samples; /* sorted */
};

/* Converts the recording, if there is a pattern. `ret` starts as zeros. */
struct sm_error *sm_choose_by_names(const struct sm_setup *setup,
				    const struct sm_rereadable *recording, struct sm_choice *ret);
bool sm_choice_has(const struct sm_choice *choice, const struct sm_sample_id *id);

struct sm_counter_gap {
	struct sm_counter_key key;
	uint64_t value,
		dropped; /* the latest reading, and how much of it dropped samples counted */
};

struct sm_counter_gaps {
	SM_VEC_FIELDS(struct sm_counter_gap);
	struct sm_index index;
};

/*
 * For every sample that has counters. A reading is a running total, so what dropped samples counted
 * is taken off the later ones. `sample` must point into memory that may be changed.
 */
struct sm_error *sm_close_counter_gaps(struct sm_counter_gaps *gaps,
				       const struct sm_perf_sample *sample, bool is_kept);
