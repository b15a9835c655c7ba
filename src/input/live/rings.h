/*
 * The buffers that the kernel writes records into. Each CPU has a large one for samples, and a
 * small one for changes to tasks. So a flood of samples cannot push out a mapping, and a mapping
 * wakes its reader at once.
 */
#pragma once

#include "input/live/system.h"

struct sm_ring {
	int fd; /* of an event of ours that counts nothing; the real ones write through it */
	struct perf_event_mmap_page *control; /* NULL unless it is mapped */
	const uint8_t *data;
	size_t size; /* a power of two */
};

struct sm_cpu_rings {
	int cpu;
	struct sm_ring samples, changes;
};

struct sm_rings {
	SM_VEC_FIELDS(struct sm_cpu_rings);
};

/* As large as the limits on locked memory allow. Free `ret` whether or not this succeeds. */
struct sm_error *sm_rings_open(bool for_stack_copies, struct sm_rings *ret);
void sm_rings_free(struct sm_rings *rings);

/* Moves the ring's records to the end of `out`, without the unused part of each stack copy. */
struct sm_error *sm_ring_drain(struct sm_ring *ring, bool has_stack_copies, struct sm_bytes *out);
