#include "pipeline/perf/tally.h"

void sm_tally_free(struct sm_tally *tally)
{
	sm_measures_free(&tally->measures);
	sm_deferred_free(&tally->deferred);
	sm_losses_free(&tally->losses);
	sm_off_cpu_free(&tally->off_cpu);
	sm_table_free(&tally->processes);
	sm_vec_free(&tally->shares);
}

static struct sm_profile *profile_of(const struct sm_tally *tally)
{
	return tally->shared->machine.profile;
}

/* A part is named after the program that its process ran last. */
static struct sm_error *part_of(struct sm_tally *tally, const struct sm_resolved *item,
				uint32_t *ret_plus_one)
{
	struct sm_profile *profile = profile_of(tally);
	struct sm_process_key key = { item->id.fields & SM_SAMPLE_TID ? item->id.pid
								      : SM_KERNEL_PID,
				      item->lifetime };
	struct sm_part_of_process *process = sm_table_put(&tally->processes, &key);
	SM_TRY_ALLOC(process);
	if (!process->part_plus_one) {
		SM_TRY_ALLOC(sm_vec_push(&profile->parts, (struct sm_part){ .pid = key.pid }));
		process->part_plus_one = (uint32_t)profile->parts.count;
	}
	if (item->id.time >= process->latest_time) {
		struct sm_part *part = &profile->parts.items[process->part_plus_one - 1];
		process->latest_time = item->id.time;
		part->name = item->process_name;
		part->main_mapping = item->main_mapping;
	}
	*ret_plus_one = process->part_plus_one;
	return NULL;
}

static struct sm_error *name_thread(struct sm_tally *tally, const struct sm_resolved *item,
				    sm_string *ret)
{
	*ret = tally->opts->merge_threads ? 0 : item->thread_name;
	if (*ret || tally->opts->merge_threads)
		return NULL;
	if (!(item->id.fields & SM_SAMPLE_TID))
		return sm_intern(profile_of(tally), "[unknown]", ret);
	return sm_intern_format(profile_of(tally), ret, ":%d",
				(int)item->id.tid); /* as perf does */
}

static struct sm_error *thread_of(struct sm_tally *tally, const struct sm_resolved *item,
				  uint32_t *ret)
{
	struct sm_thread thread = { { item->id.pid, item->id.tid, item->lifetime,
				      tally->shared->machine.catalog.origin },
				    item->thread_name,
				    item->process_name,
				    (int64_t)item->id.time };
	return item->id.fields & SM_SAMPLE_TID
		       ? sm_profile_add_thread(profile_of(tally), thread, ret)
		       : NULL;
}

static struct sm_error *labelled_context(struct sm_tally *tally, const struct sm_resolved *item,
					 struct sm_context_key key, uint32_t *ret)
{
	struct sm_perf_sample sample = { .id = item->id };
	struct sm_label labels[SM_LABEL_COUNT];
	size_t count;
	if (item->kind != SM_RESOLVED_LOST)
		SM_TRY(sm_decode_sample(item->id.event, &item->record, &sample));
	SM_TRY(sm_label_sample(tally->labeller, &tally->shared->machine, &sample,
			       item->process_name, item->thread_name, &count, labels));
	return sm_profile_add_context(profile_of(tally), key, labels, count, ret);
}

static struct sm_error *context_of(struct sm_tally *tally, const struct sm_resolved *item,
				   uint32_t *ret)
{
	struct sm_context_key key = { 0 };
	SM_TRY(name_thread(tally, item, &key.thread_name));
	if (tally->opts->split)
		SM_TRY(part_of(tally, item, &key.part_plus_one));
	if (tally->opts->timeline)
		SM_TRY(thread_of(tally, item, &key.thread));
	if (tally->labeller->wanted)
		return labelled_context(tally, item, key, ret);

	if (!tally->last_context_plus_one || memcmp(&key, &tally->last_key, sizeof(key)) != 0) {
		SM_TRY(sm_profile_add_context(profile_of(tally), key, NULL, 0, ret));
		tally->last_key = key;
		tally->last_context_plus_one = *ret + 1;
	}
	*ret = tally->last_context_plus_one - 1;
	return NULL;
}

struct sm_error *sm_tally_find_shares(struct sm_tally *tally, const struct sm_resolved *item)
{
	const struct sm_event *event = item->id.event;
	tally->shares.count = 0;
	if (event->fields & SM_SAMPLE_READ) {
		struct sm_perf_sample sample;
		SM_TRY(sm_decode_sample(event, &item->record, &sample));
		SM_TRY(sm_measures_read_counters(&tally->measures, &tally->shared->events, &sample,
						 &tally->health.of_unknown_event, &tally->shares));
	}
	struct sm_timed_sample own = {
		.weight = sm_weight_of(event, item->amount),
		.measure = (uint16_t)tally->measures.by_event.items[event->index]
	};
	SM_TRY_ALLOC(tally->shares.count || sm_vec_push(&tally->shares, own));
	return NULL;
}

static struct sm_error *count_shares(struct sm_tally *tally, const struct sm_resolved *item,
				     const uint32_t *frames, const uint32_t *hashes,
				     uint32_t context)
{
	struct sm_profile *profile = profile_of(tally);
	sm_for_each(share, &tally->shares) {
		share->time = (int64_t)item->id.time;
		share->is_kept = tally->opts->timeline && item->id.fields & SM_SAMPLE_TIME;
		share->cpu = item->id.fields & SM_SAMPLE_CPU ? item->id.cpu : SM_NO_CPU;
		share->mode = sm_record_mode(&item->record);
	}
	if (item->kind == SM_RESOLVED_AWAITING) {
		sm_for_each(share, &tally->shares)
			SM_TRY(sm_deferred_add_sample(&tally->deferred, profile, item, frames,
						      context, *share));
		return NULL;
	}
	struct sm_sample sample = { .context = context };
	uint32_t id;
	SM_TRY(sm_stacks_intern(&profile->stacks, frames, item->depth, hashes, &sample.stack));
	SM_TRY(sm_profile_add_sample(profile, sample, &id));
	sm_for_each(share, &tally->shares)
		SM_TRY(sm_profile_count_timed(profile, id, *share));
	return NULL;
}

static struct sm_error *end_sleep(struct sm_tally *tally, const struct sm_resolved *item)
{
	const struct sm_sleeper *woken = sm_off_cpu_switch(&tally->off_cpu, item);
	if (!woken)
		return NULL;
	struct sm_timed_sample share = { .weight = item->id.time - woken->sample.id.time,
					 .measure =
						 (uint16_t)(tally->measures.off_cpu_plus_one - 1) };
	tally->shares.count = 0;
	SM_TRY_ALLOC(sm_vec_push(&tally->shares, share));
	tally->last_time = SM_MAX(tally->last_time, item->id.time);
	return count_shares(tally, &woken->sample, woken->frames.items, NULL, woken->context);
}

static struct sm_error *add_sample(struct sm_tally *tally, const struct sm_batch *batch,
				   const struct sm_resolved *item)
{
	const uint32_t *frames = batch->frames.items + item->first_frame;
	uint32_t context;
	if (tally->shared->events.any_sample_wakes)
		SM_TRY(end_sleep(tally, item));
	SM_TRY(sm_tally_find_shares(tally, item));
	SM_TRY(context_of(tally, item, &context));

	profile_of(tally)->mappings.items[item->main_mapping].main_samples++;
	if (item->id.time && (!tally->first_time || item->id.time < tally->first_time))
		tally->first_time = item->id.time;
	tally->last_time = SM_MAX(tally->last_time, item->id.time);

	if (tally->measures.off_cpu_plus_one && sm_event_marks_leaving(item->id.event))
		SM_TRY(sm_off_cpu_add_sample(&tally->off_cpu, item, frames, context));
	return count_shares(tally, item, frames, batch->hashes.items + item->first_hash, context);
}

static struct sm_error *add_loss(struct sm_tally *tally, const struct sm_resolved *item)
{
	const struct sm_filter *filter = tally->shared->filter;
	struct sm_loss_tally *losses = item->record.type == SM_RECORD_LOST
					       ? &tally->losses.lost
					       : &tally->losses.lost_samples;
	losses->total += item->amount;
	if (filter->fields && !sm_filter_passes(filter, &item->id, item->thread_name))
		return NULL;
	struct sm_loss_key key = { .measure =
					   tally->measures.by_event.items[item->id.event->index] };
	SM_TRY(context_of(tally, item, &key.context));
	return sm_loss_add(losses, key, item->amount, sm_weight_of(item->id.event, 0));
}

static struct sm_error *add_item(struct sm_tally *tally, const struct sm_batch *batch,
				 const struct sm_resolved *item)
{
	switch (item->kind) {
	case SM_RESOLVED_DEFERRED:
		return sm_deferred_add_chain(&tally->deferred, profile_of(tally), item,
					     batch->frames.items + item->first_frame);
	case SM_RESOLVED_LOST:
		return add_loss(tally, item);
	case SM_RESOLVED_SWITCH:
		return end_sleep(tally, item);
	case SM_RESOLVED_REJECTED:
		return sm_tally_find_shares(tally, item);
	default:
		return add_sample(tally, batch, item);
	}
}

/* The values of a stack's first sample lie wherever that was first seen. */
static void prefetch_sample(const struct sm_profile *profile, const struct sm_segment *segment)
{
	if (!segment->sample_plus_one)
		return;
	size_t id = segment->sample_plus_one - 1;
	__builtin_prefetch(&profile->samples.items[id]);
	for (size_t i = 0; i < SM_MIN(profile->columns.count, (size_t)2); i++)
		if (id < profile->columns.items[i].values.count)
			__builtin_prefetch(&profile->columns.items[i].values.items[id]);
}

struct sm_error *sm_tally_add(struct sm_tally *tally, const struct sm_batch *batch)
{
	const struct sm_profile *profile = profile_of(tally);
	sm_health_add(&tally->health, &batch->health);

	struct sm_stacks_lookahead ahead = { batch->hashes.items, batch->hashes.count };
	sm_for_each(item, batch) {
		while (sm_stacks_can_look_ahead(&ahead, item->first_hash))
			prefetch_sample(profile, sm_stacks_look_ahead(&profile->stacks, &ahead));
		SM_TRY(add_item(tally, batch, item));
	}
	return NULL;
}

static struct sm_error *add_comment(struct sm_profile *profile, const char *key, const char *value)
{
	sm_string comment;
	if (!value)
		return NULL;
	SM_TRY(sm_intern_format(profile, &comment, "%s:%s", key, value));
	return sm_profile_add_comment(profile, comment);
}

struct sm_error *sm_tally_finish(struct sm_tally *tally)
{
	struct sm_profile *profile = profile_of(tally);
	const struct sm_recording *recording = tally->shared->machine.recording;
	SM_TRY(sm_deferred_finish(&tally->deferred, profile));
	SM_TRY(sm_losses_finish(&tally->losses, recording, profile));

	sm_profile_add_span(
		profile, tally->first_time ? tally->first_time + recording->wall_clock_offset : 0,
		tally->last_time - tally->first_time);
	/* Sealing counts the rest from the stacks, which do not keep these reasons. */
	for (size_t stat = 0; stat < SM_STAT_COUNT; stat++)
		profile->stats[stat] += tally->health.truncated[stat];
	profile->chains.samples += tally->health.checks[SM_CHECK_ADDRESS].all;
	profile->chains.with_callers += tally->health.with_callers;
	profile->chains.with_stack_copy += tally->health.with_stack_copy;
	SM_TRY(add_comment(profile, "perf-version", recording->version));
	return add_comment(profile, "perf-command", recording->command);
}
