/* Choosing samples by thread, CPU and time. */
#pragma once

#include "profile/profile.h"
#include "record/sample.h"
#include <stackmill/convert.h>

struct sm_filter {
	const struct sm_convert_opts *opts;
	uint64_t fields;     /* of a sample, that it looks at; 0 if it lets everything pass */
	struct sm_ids comms; /* strings */
	uint64_t from, to;
};

/* Free `ret` whether or not this succeeds. */
struct sm_error *sm_filter_init(const struct sm_convert_opts *opts, struct sm_profile *profile,
				struct sm_filter *ret);
void sm_filter_free(struct sm_filter *filter);

/* Fixes the time range for one recording, and fails if that lacks what the filter looks at. */
struct sm_error *sm_filter_start(struct sm_filter *filter, const char *file,
				 const struct sm_events *events, uint64_t first_sample_time);

bool sm_chooses_samples(const struct sm_convert_opts *opts);

/* An empty set selects everything. */
bool sm_id_set_selects(struct sm_id_set set, uint32_t id);

bool sm_filter_passes(const struct sm_filter *filter, const struct sm_sample_id *id,
		      sm_string thread_name);
