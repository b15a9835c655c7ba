/* What to sample: the user's options, turned into the attributes that this kernel accepts. */
#pragma once

#include "input/live/layout.h"
#include "input/live/rings.h"
#include <stackmill/record.h>

enum { SM_LARGEST_STACK_COPY = 65528 };

struct sm_sampled_event {
	char name[32];
	struct perf_event_attr attr;
};

struct sm_sampling {
	SM_VEC_FIELDS(struct sm_sampled_event);
	struct perf_event_attr changes; /* reports threads and mappings, and takes no samples */
	bool sees_kernel;
};

static inline bool sm_copies_stacks(const struct sm_recorder_opts *opts)
{
	return opts->call_graph == SM_CALL_GRAPH_DWARF && SM_USER_REGISTERS != 0;
}

/* Fails for what is wrong on any machine. */
struct sm_error *sm_check_event_names(const char *const *names);

/* Tries each event on ourselves, and does without what the kernel lacks or forbids. */
struct sm_error *sm_sampling_choose(const struct sm_recorder_opts *opts,
				    const struct sm_rings *rings,
				    const struct sm_callbacks *callbacks, struct sm_sampling *ret);
