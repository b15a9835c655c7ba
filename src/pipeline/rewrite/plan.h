/* What a rewrite keeps of a recording's description, and of each kind of record. */
#pragma once

#include "base/packer.h"
#include "record/recording.h"
#include <stackmill/rewrite.h>

/* The description of the result. It borrows from the original's. All zeros is a new one. */
struct sm_plan {
	struct sm_recording result;
	struct sm_simpleperf simpleperf;
	struct sm_bytes files; /* what is left of simpleperf's list */
	struct sm_packer tracing_data;
};

void sm_plan_free(struct sm_plan *plan);

/* To call at the start, and again at the end for what pipe mode tells late. */
struct sm_error *sm_plan_update(struct sm_plan *plan, const struct sm_rewrite_opts *opts,
				struct sm_recording *original);

/* Says what is being left out. */
struct sm_error *sm_plan_warn(const struct sm_plan *plan, const struct sm_rewrite_opts *opts,
			      const struct sm_recording *original,
			      const struct sm_callbacks *callbacks);

bool sm_plan_keeps_record(const struct sm_rewrite_opts *opts, uint32_t type);
