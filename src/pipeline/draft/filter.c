#include "pipeline/draft/filter.h"

struct sm_error *sm_filter_init(const struct sm_convert_opts *opts, struct sm_profile *profile,
				struct sm_filter *ret)
{
	*ret = (struct sm_filter){ .opts = opts };
	for (const char *const *comm = opts->comms; comm && *comm; comm++) {
		sm_string name;
		SM_TRY(sm_intern(profile, *comm, &name));
		SM_TRY_ALLOC(sm_vec_push(&ret->comms, name));
	}
	if (opts->pids.count || opts->tids.count || ret->comms.count)
		ret->fields |= SM_SAMPLE_TID;
	if (opts->cpus.count)
		ret->fields |= SM_SAMPLE_CPU;
	if (opts->from.base != SM_TIME_OPEN || opts->to.base != SM_TIME_OPEN)
		ret->fields |= SM_SAMPLE_TIME;
	return NULL;
}

void sm_filter_free(struct sm_filter *filter)
{
	sm_vec_free(&filter->comms);
}

static uint64_t resolve_bound(struct sm_time_bound bound, uint64_t start, uint64_t open)
{
	if (bound.base == SM_TIME_OPEN)
		return open;
	return sm_saturating_add(bound.nanoseconds, bound.base == SM_TIME_FROM_START ? start : 0);
}

struct sm_error *sm_filter_start(struct sm_filter *filter, const char *file,
				 const struct sm_events *events, uint64_t first_sample_time)
{
	uint64_t missing = events->count ? filter->fields : 0;
	sm_for_each(event, events)
		missing &= ~event->fields;
	bool has_data_addresses = !events->count;
	sm_for_each(event, events)
		has_data_addresses |= (event->fields & SM_SAMPLE_ADDR) != 0;
	if (filter->opts->data_addresses && !has_data_addresses)
		return sm_error_mismatch(
			file, "its samples have no data addresses; record with `perf record -d`");
	if (missing & SM_SAMPLE_CPU)
		return sm_error_mismatch(
			file,
			"its samples do not say which CPU they are from; record with `perf record --sample-cpu`");
	if (missing & SM_SAMPLE_TID)
		return sm_error_mismatch(file, "its samples do not say which thread they are from");
	if (missing & SM_SAMPLE_TIME)
		return sm_error_mismatch(file,
					 "its samples have no times; record with `perf record -T`");
	filter->from = resolve_bound(filter->opts->from, first_sample_time, 0);
	filter->to = resolve_bound(filter->opts->to, first_sample_time, UINT64_MAX);
	return NULL;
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

bool sm_filter_passes(const struct sm_filter *filter, const struct sm_sample_id *id,
		      sm_string thread_name)
{
	const struct sm_convert_opts *opts = filter->opts;
	bool named = !filter->comms.count;
	sm_for_each(comm, &filter->comms)
		named |= *comm == thread_name;
	return named && !(filter->fields & ~id->fields) && sm_id_set_selects(opts->pids, id->pid) &&
	       sm_id_set_selects(opts->tids, id->tid) && sm_id_set_selects(opts->cpus, id->cpu) &&
	       id->time >= filter->from && id->time <= filter->to;
}
