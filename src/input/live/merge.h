/* The pump's records in time order, which lets an interval end at an exact time. */
#pragma once

#include "input/live/pump.h"

struct sm_queued_record {
	struct sm_instant when;
	uint8_t *data;
	struct sm_round *round;
};

/* All zeros apart from `pump` is a new one. */
struct sm_merge {
	struct sm_pump *pump;
	SM_VEC(struct sm_queued_record) queue; /* a heap */
	struct sm_round *current;	       /* holds the record last given */
	uint64_t ordinal;
	uint64_t horizon; /* all records from before this are in; in the end, the end's time */
	bool is_complete;
	uint64_t dropped, lost_in_all; /* see struct sm_round; the reader clears the first */
};

void sm_merge_free(struct sm_merge *merge);

/* Waits for a round, and takes it in. */
struct sm_error *sm_merge_advance(struct sm_merge *merge);

/* The earliest record if it is from before `limit`, else NULL. It lasts until the next call. */
uint8_t *sm_merge_next(struct sm_merge *merge, uint64_t limit);
