/* A call chain that gives the same stack as a sample's registers and stack copy. */
#pragma once

#include "pipeline/perf/user_stack.h"

struct sm_chain {
	SM_VEC_FIELDS(uint64_t);
};

/* `room` is the most entries that it may have; a deeper stack is marked as truncated. */
struct sm_error *sm_unwound_chain(struct sm_user_stack *user, struct sm_space space,
				  const struct sm_perf_sample *sample, size_t room,
				  struct sm_chain *ret);
