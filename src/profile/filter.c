#include "profile/filter.h"

struct sm_error *sm_filter_init(const struct sm_convert_opts *opts, struct sm_profile *profile,
				struct sm_filter *ret)
{
	*ret = (struct sm_filter){ .opts = opts, .from = INT64_MIN, .to = INT64_MAX };
	for (const char *const *comm = opts->comms; comm && *comm; comm++) {
		sm_string name;
		SM_TRY(sm_intern(profile, *comm, &name));
		SM_TRY_ALLOC(sm_vec_push(&ret->comms, name));
	}
	if (opts->pids.count || opts->tids.count || ret->comms.count)
		ret->needs |= SM_KNOWS_THREAD;
	if (opts->cpus.count)
		ret->needs |= SM_KNOWS_CPU;
	if (opts->from.base != SM_TIME_OPEN || opts->to.base != SM_TIME_OPEN)
		ret->needs |= SM_KNOWS_TIME;
	return NULL;
}

void sm_filter_free(struct sm_filter *filter)
{
	sm_vec_free(&filter->comms);
}

int64_t sm_resolve_bound(struct sm_time_bound bound, int64_t start, int64_t open)
{
	int64_t base = bound.base == SM_TIME_FROM_START ? start : 0, time;
	if (bound.base == SM_TIME_OPEN)
		return open;
	return __builtin_add_overflow(base, bound.nanoseconds, &time) ? INT64_MAX : time;
}

void sm_filter_start(struct sm_filter *filter, int64_t start)
{
	filter->start = start;
	filter->from = sm_resolve_bound(filter->opts->from, start, INT64_MIN);
	filter->to = sm_resolve_bound(filter->opts->to, start, INT64_MAX);
}

bool sm_chooses_samples(const struct sm_convert_opts *opts)
{
	return opts->pids.count || opts->tids.count || opts->cpus.count || opts->comms ||
	       opts->from.base != SM_TIME_OPEN || opts->to.base != SM_TIME_OPEN || opts->focus ||
	       opts->ignore || opts->drop_lost || opts->heaps || opts->dump;
}

bool sm_id_set_selects(struct sm_id_set set, uint32_t id)
{
	for (size_t i = 0; i < set.count; i++)
		if (id >= set.ranges[i].first && id <= set.ranges[i].last)
			return true;
	return !set.count;
}

bool sm_filter_passes_thread(const struct sm_filter *filter, const struct sm_owner *owner)
{
	const struct sm_convert_opts *opts = filter->opts;
	bool named = !filter->comms.count;
	sm_for_each(comm, &filter->comms)
		named |= *comm == owner->thread_name;
	return named && !(filter->needs & ~owner->known) &&
	       sm_id_set_selects(opts->pids, owner->pid) &&
	       sm_id_set_selects(opts->tids, owner->tid) &&
	       sm_id_set_selects(opts->cpus, owner->cpu);
}
