/*
 * A thread that starts while its process is being attached to can end up with two events of one
 * kind. Of those, the first to report is heard, and the other is not.
 */
#pragma once

#include "input/live/taps.h"

struct sm_heard_tap {
	struct sm_heard_key {
		uint32_t tid, cpu, event;
	} key;
	uint64_t id; /* 0 once the thread has exited */
};

/* All zeros is a new one. */
struct sm_twins {
	SM_TABLE(struct sm_heard_tap) heard;
	size_t exited;
};

void sm_twins_free(struct sm_twins *twins);

struct sm_error *sm_is_twin(struct sm_twins *twins, const struct sm_taps *taps,
			    const struct sm_record *record, bool *ret);
