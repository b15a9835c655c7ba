/* Records a simulated machine whose processes fork, exec, exit and reuse each other's pids. */
#pragma once

#include "check.h"

enum { PROGRAM_COUNT = 8 };

/*
 * Program N is called by the Nth letter, and so is its file. All lie at the same address, so a
 * sample that is resolved against the wrong time shows frames of another letter.
 */
struct workload {
	struct bytes recording;
	uint64_t task_clock[PROGRAM_COUNT]; /* what each program truly used */
};

/* A step writes about 170 bytes, and takes 200 microseconds. */
struct workload record_workload(uint64_t seed, unsigned steps);
