/*
 * report-sample's gap removal. A sample whose stack misses its root makes a gap in a flame chart,
 * so such samples wait, thread by thread, until it is known whether their run is long enough to
 * keep.
 */
#pragma once

#include "output/report/writer.h"

struct sm_thread_queue {
	struct sm_gap_key {
		uint32_t pid, tid;
	} key;
	const char *name; /* at its latest sample */
	SM_VEC(struct sm_reported_sample) samples;
	struct sm_arena frames;
};

/* All zeros apart from the first two members is a new one. */
struct sm_gaps {
	struct sm_report_writer *writer;
	uint32_t longest; /* run that is removed */
	SM_TABLE(struct sm_thread_queue) threads;
};

void sm_gaps_free(struct sm_gaps *gaps);

/* `name` must last until the end. */
struct sm_error *sm_gaps_add(struct sm_gaps *gaps, uint32_t pid, const char *name,
			     struct sm_reported_sample sample, bool complete);

/* Empties every queue, in the order in which the threads were first sampled. */
struct sm_error *sm_gaps_finish(struct sm_gaps *gaps);
