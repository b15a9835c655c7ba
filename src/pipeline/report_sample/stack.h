/* From a sample's addresses to the frames that report-sample shows. */
#pragma once

#include "process/machine.h"
#include "record/sample.h"
#include "symbols/android/simpleperf_frames.h"
#include <stackmill/report.h>

/* All zeros apart from the first three members is a new one. */
struct sm_report_stack {
	const struct sm_report_opts *opts;
	struct sm_simpleperf_frames *source;
	bool drops_kernel;

	SM_VEC(struct sm_simpleperf_frame) frames; /* the result, leaf first */
	bool complete;				   /* it reaches the start of its thread */

	SM_VEC(uint64_t) addresses;
	SM_VEC(struct sm_art_frame) shapes;
};

void sm_report_stack_free(struct sm_report_stack *stack);

/* No frames are left of a sample that is to be dropped. */
struct sm_error *sm_report_stack_build(struct sm_report_stack *stack, const struct sm_view *view,
				       const struct sm_perf_sample *sample);
