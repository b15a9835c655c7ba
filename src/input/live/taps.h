/* The open events: one for each kind, CPU and thread. Threads that start later inherit them. */
#pragma once

#include "base/table.h"
#include "input/live/sampling.h"

enum { SM_TAP_OF_CHANGES = UINT16_MAX };

struct sm_tap {
	uint64_t key; /* its id in records */
	int fd;
	uint32_t event; /* its place in the sampling, or SM_TAP_OF_CHANGES */
};

/* Set the first two members, and leave the rest zero. */
struct sm_taps {
	const struct sm_sampling *sampling;
	const struct sm_rings *rings;
	SM_TABLE(struct sm_tap) open;
	bool may_overlap; /* a thread may have inherited events, and have been given its own too */
};

void sm_taps_free(struct sm_taps *taps);

/* A `tid` of -1 is the whole system. A thread that has ended is no error. */
struct sm_error *sm_taps_add(struct sm_taps *taps, int tid);

/* Every thread of a running process, with those that start meanwhile. */
struct sm_error *sm_taps_attach(struct sm_taps *taps, uint32_t pid);

/* Stops them all. Gives how many samples found no room, or 0 if the kernel keeps no count. */
uint64_t sm_taps_disable(const struct sm_taps *taps);
