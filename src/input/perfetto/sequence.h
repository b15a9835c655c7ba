/* The state that the packets of one writer share. */
#pragma once

#include "input/perfetto/interning.h"

/* A sample whose callstack was not defined yet. */
struct sm_waiting_sample {
	uint64_t callstack;
	size_t index; /* in the trace's `samples`, or in its `heap_samples` */
	bool of_heap;
};

struct sm_sequence {
	struct sm_sequence_key {
		uint32_t id, machine;
	} key;
	bool is_in_use; /* since the last hole in the trace */

	/* These last from one reset to the next. */
	bool is_valid; /* no packet was lost since */
	struct sm_interning interning;
	SM_VEC(struct sm_waiting_sample) waiting;
	uint32_t clock_id;			     /* the default, or 0 */
	struct sm_ids perf_counters, stack_counters; /* the default, then its followers */

	/* What a streaming profile's samples go by. */
	uint32_t thread_plus_one;
	bool has_thread_descriptor;
	uint64_t streaming_time;

	/* The heap dumps that are still being written. */
	struct sm_ids open_dumps;
	struct sm_interning android_10;
	uint64_t next_heap_index;
	struct sm_heap_graph *graph;
};

void sm_sequence_free(struct sm_sequence *sequence);

/* Gives a sample its stack: now, or else before the next reset. */
struct sm_error *sm_sequence_find_stack(struct sm_sequence *sequence, struct sm_trace *trace,
					struct sm_waiting_sample sample);

/* Settles the samples that still wait, and forgets what was interned and the defaults. */
struct sm_error *sm_sequence_reset(struct sm_sequence *sequence, struct sm_trace *trace);
