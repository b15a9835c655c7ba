/*
 * What is running at this point of the recording. Each interval is a recording of its own, so that
 * nothing grows with time; the census tells it what it starts from. Records must come in order.
 */
#pragma once

#include "base/table.h"
#include "input/live/script.h"

struct sm_census_thread {
	uint32_t key; /* its tid */
	uint32_t pid; /* 0 once it has exited */
	char name[64];
	struct sm_bytes parting; /* while it is off the CPU: the sample with which it left */
};

struct sm_census_process {
	uint32_t key; /* its pid */
	uint32_t thread_count;
	SM_VEC(struct sm_mmap) mappings; /* oldest first; they own their paths */
};

/* All zeros is a new one. */
struct sm_census {
	SM_TABLE(struct sm_census_thread) threads;
	SM_TABLE(struct sm_census_process) processes;
	size_t exits_since_sweep;
};

void sm_census_free(struct sm_census *census);

/* `is_parting` is for a sample that was taken as its thread left the CPU. */
struct sm_error *sm_census_note(struct sm_census *census, const struct sm_record *record,
				bool is_parting);

bool sm_census_has_process(const struct sm_census *census, uint32_t pid);

/* Ends every wait at `time`, so that it counts for the interval that ends there. */
struct sm_error *sm_census_tell_end(const struct sm_census *census, uint64_t time,
				    struct sm_script *script);

/* The threads and their code, and the waits that go on from `time`. */
struct sm_error *sm_census_tell_start(const struct sm_census *census, uint64_t time,
				      struct sm_script *script);
