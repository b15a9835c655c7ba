/* Going through a recording in time order, with the machine as it was at each record. */
#pragma once

#include "pipeline/perf/reading.h"
#include "record/ordered.h"

struct sm_replay {
	struct sm_reading *reading;
	struct sm_ordered ordered;
	struct sm_resolver *resolver;
	struct sm_batch batch; /* of sm_replay_resolve() */
	uint64_t count;

	/* The latest record. Its `data` is NULL at the end. A change has already been applied. */
	struct sm_record record;
	struct sm_instant when;
	bool placed_mapping; /* which is the machine's `latest` */
};

/* `ret` starts as zeros. Free it whether or not this succeeds. */
struct sm_error *sm_replay_start(struct sm_reading *reading, struct sm_replay *ret);
void sm_replay_free(struct sm_replay *replay);

struct sm_error *sm_replay_next(struct sm_replay *replay);

/* Leaves in `batch` what the latest record means for a profile: one item, or none. */
struct sm_error *sm_replay_resolve(struct sm_replay *replay);

/* A replay that owns its reader and its draft, for jobs that make no profile. */
struct sm_pass {
	struct sm_callbacks callbacks;
	struct sm_draft draft;
	struct sm_record_reader *reader;
	struct sm_joiner joiner;
	struct sm_reading reading;
	struct sm_replay replay;
};

/*
 * The owner then opens `reader` with the pass's callbacks, and calls sm_pass_start(). A pass that
 * is `silent` gives no warnings, since another one does. `ret` must not move.
 */
struct sm_error *sm_pass_init(const struct sm_setup *setup, bool silent, struct sm_pass *ret);
struct sm_error *sm_pass_start(struct sm_pass *pass, bool joins_deferred_chains);
void sm_pass_free(struct sm_pass *pass);
