/* Why the kernel refused to open an event, and the cure. */
#pragma once

#include "input/live/system.h"

/* From errno. `tid` is the thread that was asked for: 0 for our own, and -1 for all. */
SM_MAKES_ERROR struct sm_error *sm_refusal(const char *event, const struct perf_event_attr *attr,
					   int tid);

/* What lets a user sample the kernel too. */
#define SM_CURE_FOR_KERNEL "`sudo sysctl kernel.perf_event_paranoid=1`, or CAP_PERFMON"
