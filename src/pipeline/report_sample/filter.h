/* The filters of report-sample. */
#pragma once

#include "pipeline/report_sample/time_ranges.h"
#include "process/machine.h"
#include <stackmill/report.h>

struct sm_name_verdict {
	sm_string key;
	enum { SM_UNDECIDED, SM_PASSES, SM_FAILS } verdict;
};

struct sm_name_filter {
	struct sm_patterns {
		SM_VEC_FIELDS(void *);
	} include, exclude;
	SM_TABLE(struct sm_name_verdict) verdicts;
};

struct sm_report_filter {
	const struct sm_report_opts *opts;
	struct sm_name_filter processes, threads;
	struct sm_time_ranges times;
};

/* Free `ret` whether or not this succeeds. */
struct sm_error *sm_report_filter_init(const struct sm_report_opts *opts,
				       const struct sm_recording *recording,
				       struct sm_report_filter *ret);
void sm_report_filter_free(struct sm_report_filter *filter);

struct sm_error *sm_report_filter_check(struct sm_report_filter *filter,
					const struct sm_machine *machine,
					const struct sm_sample_id *id, bool *ret);
