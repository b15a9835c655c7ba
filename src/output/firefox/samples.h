/* The samples of one value, thread by thread, each with the CPU time since the one before. */
#pragma once

#include "profile/view.h"

struct sm_firefox_sample {
	int64_t time;
	uint64_t weight, cpu_time; /* the second is in nanoseconds */
	uint32_t row, thread;
};

/* Sorted by thread and time. Those that have no time come at the end of the recording. */
struct sm_firefox_samples {
	SM_VEC_FIELDS(struct sm_firefox_sample);
	int64_t start;
	bool has_cpu_times; /* only a clock or a count of cycles tells them */
	uint64_t interval;  /* between two of that event's samples in a busy thread, or 0 */
};

/* `ret` starts as zeros. Free it whether or not this succeeds. */
struct sm_error *sm_list_firefox_samples(const struct sm_profile *profile,
					 const struct sm_value_view *view,
					 struct sm_firefox_samples *ret);
