/* The reading of one recording into a draft, and the two drivers that can carry it out. */
#pragma once

#include "pipeline/draft/draft.h"
#include "pipeline/perf/tally.h"

struct sm_reading {
	struct sm_draft *draft;
	struct sm_scanner scanner;
	struct sm_shared_state shared;
	struct sm_tally tally;
	bool start_is_known; /* the time of the first sample, which filters may count from */
	bool has_registers;  /* some event records the user's */
};

/*
 * Reads far enough to know the events. `joiner` may be NULL. `ret` starts as zeros, and must not
 * move. Free it whether or not this succeeds.
 */
struct sm_error *sm_reading_start(struct sm_draft *draft, struct sm_record_reader *reader,
				  struct sm_joiner *joiner, struct sm_reading *ret);
void sm_reading_free(struct sm_reading *reading);

/* Readies the shared state for the samples that the scanner has seen. No resolver may be running.
 */
struct sm_error *sm_reading_catch_up(struct sm_reading *reading);

/* Promises that every sample from before `horizon` has been tallied. */
void sm_reading_retire(struct sm_reading *reading, uint64_t horizon);

/* Completes the profile's files, and gives the draft the names that the recording has. */
struct sm_error *sm_reading_finish(struct sm_reading *reading);

enum sm_driver {
	SM_DRIVER_BEST,
	SM_DRIVER_SUMMING,
	SM_DRIVER_ORDERED,
};

/* Orders only the records that change the machine, and lets threads take the rest as they lie. */
struct sm_error *sm_drive_summing(struct sm_reading *reading);

/* Takes every record in time order, on one thread. */
struct sm_error *sm_drive_ordered(struct sm_reading *reading);
