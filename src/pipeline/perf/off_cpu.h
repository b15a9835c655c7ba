/*
 * Off-CPU time from context switches. A thread is sampled as it leaves the CPU, and that stack is
 * where it stays until a SWITCH record says that it is back. Records must come in time order.
 */
#pragma once

#include "pipeline/perf/batch.h"

struct sm_sleeper {
	uint32_t key; /* its tid */
	enum { SM_AWAKE, SM_SAMPLED, SM_SWITCHED_OUT } state;
	struct sm_resolved sample; /* its record's bytes are gone */
	uint32_t context;
	struct sm_ids frames;
};

/* All zeros is a new one. */
struct sm_off_cpu {
	SM_TABLE(struct sm_sleeper) threads;
	size_t kept_at_last_sweep;
};

void sm_off_cpu_free(struct sm_off_cpu *off_cpu);

/* Whether the event has a sample for every time that a thread leaves a CPU. */
bool sm_event_marks_leaving(const struct sm_event *event);

/* Whether a recording has both such an event and the records of coming back. */
bool sm_off_cpu_applies(const struct sm_events *events);

struct sm_error *sm_off_cpu_add_sample(struct sm_off_cpu *off_cpu, const struct sm_resolved *sample,
				       const uint32_t *frames, uint32_t context);

/* Gives the sleeper whose time off the CPU this switch or sample ends, or NULL. It lasts until the
 * next call.
 */
const struct sm_sleeper *sm_off_cpu_switch(struct sm_off_cpu *off_cpu,
					   const struct sm_resolved *item);
