/* Choosing samples by thread, CPU and time. Once it is started, any thread may ask. */
#pragma once

#include "profile/owner.h"
#include "profile/profile.h"

#include <stackmill/convert.h>

struct sm_filter {
	const struct sm_convert_opts *opts;
	unsigned needs;	     /* to be known of a sample; 0 if it lets everything pass */
	struct sm_ids comms; /* strings */
	int64_t start, from, to;
};

/* Free `ret` whether or not this succeeds. */
struct sm_error *sm_filter_init(const struct sm_convert_opts *opts, struct sm_profile *profile,
				struct sm_filter *ret);
void sm_filter_free(struct sm_filter *filter);

/* `open` is the result for no bound. */
int64_t sm_resolve_bound(struct sm_time_bound bound, int64_t start, int64_t open);
/* Fixes the time range, by the time of the input's first sample. */
void sm_filter_start(struct sm_filter *filter, int64_t start);

bool sm_chooses_samples(const struct sm_convert_opts *opts);

/* An empty set selects everything. */
bool sm_id_set_selects(struct sm_id_set set, uint32_t id);

/* All but the time range. */
bool sm_filter_passes_thread(const struct sm_filter *filter, const struct sm_owner *owner);

static inline bool sm_filter_passes_time(const struct sm_filter *filter, int64_t time)
{
	return time >= filter->from && time <= filter->to;
}

static inline bool sm_filter_passes(const struct sm_filter *filter, const struct sm_owner *owner)
{
	return !filter->needs || (sm_filter_passes_time(filter, owner->time) &&
				  sm_filter_passes_thread(filter, owner));
}
