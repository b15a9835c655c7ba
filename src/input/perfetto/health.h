/* What went wrong while a trace was recorded or read, and the warnings that explain it. */
#pragma once

#include "base/error.h"
#include "base/table.h"
#include <stackmill/convert.h>

enum sm_trouble_kind {
	/* Of a process's heap; the subject is its pid. */
	SM_TROUBLE_BUFFER_CORRUPTED,
	SM_TROUBLE_BUFFER_OVERRAN,
	SM_TROUBLE_REJECTED_CONCURRENT,
	SM_TROUBLE_HEAP_GUARDRAIL,
	SM_TROUBLE_TOTAL_FELL,
	SM_TROUBLE_DUMP_NOT_CLOSED,
	SM_TROUBLE_GRAPH_INCOMPLETE,
	SM_TROUBLE_PATH_TOO_LONG,

	SM_TROUBLE_RECORDS_LOST, /* the subject is a CPU */

	SM_TROUBLE_SAMPLES_SKIPPED,
	SM_TROUBLE_UNWIND_QUEUE_FULL,
	SM_TROUBLE_PERF_GUARDRAIL,
	SM_TROUBLE_SHARDED,
	SM_TROUBLE_HEAP_PACKET_MISSING,
	SM_TROUBLE_STATE_LOST,
	SM_TROUBLE_UNKNOWN_ID,
	SM_TROUBLE_NO_CLOCK,
	SM_TROUBLE_BAD_PACKET,
	SM_TROUBLE_BAD_BLOCK,
	SM_TROUBLE_OVERSIZED_PACKET,
	SM_TROUBLE_COUNT,
};

struct sm_trouble {
	struct sm_trouble_key {
		uint32_t kind, subject;
	} key;
	uint64_t count;
};

/* All zeros is a healthy trace. */
struct sm_trace_health {
	SM_TABLE(struct sm_trouble) troubles;
	bool has_holes; /* which explain missing packets better than a full buffer does */
};

/* A `count` of 0 notes nothing. */
struct sm_error *sm_trace_note(struct sm_trace_health *health, enum sm_trouble_kind kind,
			       uint32_t subject, uint64_t count);

/* The CPU samples that were taken, but are not in the trace with a stack. */
uint64_t sm_trace_lost_samples(const struct sm_trace_health *health);

/* Leaves out the troubles of processes that are not among `pids`. */
struct sm_error *sm_trace_warn(const struct sm_trace_health *health, const char *file,
			       struct sm_id_set pids, const struct sm_callbacks *callbacks);
