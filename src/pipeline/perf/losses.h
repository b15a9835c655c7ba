/*
 * Lost samples. The kernel reports a full buffer with LOST; since 6.1, perf reports the same losses
 * again with LOST_SAMPLES, which before only told of samples that the hardware dropped. Which of
 * the two to count is known only at the end.
 */
#pragma once

#include "profile/builder.h"
#include "record/recording.h"

struct sm_loss {
	struct sm_loss_key {
		uint32_t context, measure;
		uint64_t time; /* 0 unless the activity is kept */
	} key;
	uint64_t count, weight;
};

struct sm_loss_tally {
	SM_TABLE(struct sm_loss) selected;
	uint64_t total; /* before the filters */
};

/* All zeros is a new one. */
struct sm_losses {
	struct sm_loss_tally lost, lost_samples;
};

void sm_losses_free(struct sm_losses *losses);

struct sm_error *sm_loss_add(struct sm_loss_tally *losses, struct sm_loss_key key, uint64_t count,
			     uint64_t weight_each);

/* False if LOST_SAMPLES repeats what LOST has said. */
bool sm_loss_records_are_separate(const struct sm_recording *recording);

/* Adds the samples that count to the profile, under [lost]. */
struct sm_error *sm_losses_finish(const struct sm_losses *losses,
				  const struct sm_recording *recording, struct sm_builder *builder);
