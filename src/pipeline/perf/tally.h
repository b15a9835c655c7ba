/*
 * The part of the work on a record that depends on those before it: adding resolved batches to the
 * profile. Batches come one at a time and in a fixed order, which is what makes the result the same
 * for any number of threads.
 */
#pragma once

#include "pipeline/draft/labels.h"
#include "pipeline/perf/deferred.h"
#include "pipeline/perf/losses.h"
#include "pipeline/perf/off_cpu.h"
#include "pipeline/perf/resolver.h"

struct sm_part_of_process {
	struct sm_process_key {
		uint32_t pid, lifetime;
	} key;
	uint32_t part_plus_one;
	uint64_t latest_time;
};

/* For one recording. The members up to `labeller` are to be set; the rest start as zeros. */
struct sm_tally {
	const struct sm_convert_opts *opts;
	const struct sm_shared_state *shared;
	struct sm_labeller *labeller;

	struct sm_measures measures;
	struct sm_deferred deferred;
	struct sm_losses losses;
	struct sm_off_cpu off_cpu;
	struct sm_health health;
	SM_TABLE(struct sm_part_of_process) processes;
	struct sm_shares shares;
	uint64_t first_time, last_time; /* of the samples that were counted, or 0 */
	struct sm_context_key last_key; /* of the latest context without labels */
	uint32_t last_context_plus_one;
};

void sm_tally_free(struct sm_tally *tally);

struct sm_error *sm_tally_add(struct sm_tally *tally, const struct sm_batch *batch);

/* One step of that: leaves in `shares` what a sample counts for. */
struct sm_error *sm_tally_find_shares(struct sm_tally *tally, const struct sm_resolved *item);

/* Counts what had to wait for the end, and adds the recording's times and comments. */
struct sm_error *sm_tally_finish(struct sm_tally *tally);
