/* The reading of one recording into a profile, and the two drivers that can carry it out. */
#pragma once

#include "pipeline/tally.h"

struct sm_reading {
	const struct sm_convert_opts *opts;
	struct sm_scanner scanner;
	struct sm_scene scene;
	struct sm_tally tally;
	bool start_is_known; /* the time of the first sample, which filters may count from */
	bool has_registers;  /* some event records the user's */
};

/* Readies the scene for the samples that the scanner has seen. No resolver may be running. */
struct sm_error *sm_reading_catch_up(struct sm_reading *reading);

/* Promises that every sample from before `horizon` has been tallied. */
void sm_reading_retire(struct sm_reading *reading, uint64_t horizon);

/* Orders only the records that change the machine, and lets threads take the rest as they lie. */
struct sm_error *sm_drive_summing(struct sm_reading *reading);

/* Takes every record in time order, on one thread. */
struct sm_error *sm_drive_ordered(struct sm_reading *reading);
