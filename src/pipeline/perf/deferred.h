/*
 * Joining samples with their deferred user call chains. The kernel writes the chain when the thread
 * next leaves it, perhaps on another CPU, so either half may come first in the file.
 */
#pragma once

#include "pipeline/perf/batch.h"
#include "pipeline/perf/measures.h"
#include "profile/builder.h"

/* A sample's own frames, counted towards one measure. */
struct sm_half_sample {
	uint32_t context;
	struct sm_timed_sample share;
	bool leaf_is_in_chain; /* it was taken in user code */
	uint32_t first_frame, depth;
};

struct sm_meeting {
	struct sm_meeting_key {
		uint64_t cookie, tid;
	} key;
	bool chain_is_here;
	uint64_t time;	      /* of the chain */
	struct sm_ids frames; /* of the waiting samples; then of the chain */
	SM_VEC(struct sm_half_sample) waiting;
};

/* All zeros is a new one. */
struct sm_deferred {
	SM_TABLE(struct sm_meeting) meetings;
	size_t kept_at_last_sweep;
	struct sm_ids joined;
};

void sm_deferred_free(struct sm_deferred *deferred);

struct sm_error *sm_deferred_add_sample(struct sm_deferred *deferred, struct sm_builder *builder,
					const struct sm_resolved *sample, const uint32_t *frames,
					uint32_t context, struct sm_timed_sample share);

struct sm_error *sm_deferred_add_chain(struct sm_deferred *deferred, struct sm_builder *builder,
				       const struct sm_resolved *chain, const uint32_t *frames);

/* Promises that no sample from before `horizon` is still to come. */
void sm_deferred_retire(struct sm_deferred *deferred, uint64_t horizon);

/* Counts the samples whose chain never came, as truncated. */
struct sm_error *sm_deferred_finish(struct sm_deferred *deferred, struct sm_builder *builder);
