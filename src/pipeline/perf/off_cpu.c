#include "pipeline/perf/off_cpu.h"

enum { FEWEST_TO_SWEEP = 1024 };

void sm_off_cpu_free(struct sm_off_cpu *off_cpu)
{
	sm_for_each(thread, &off_cpu->threads)
		sm_vec_free(&thread->frames);
	sm_table_free(&off_cpu->threads);
}

bool sm_event_marks_leaving(const struct sm_event *event)
{
	bool counts_switches =
		event->type == SM_TYPE_SOFTWARE && event->config == SM_SOFTWARE_CONTEXT_SWITCHES;
	return sm_event_fixed_period(event) == 1 &&
	       (counts_switches ||
		(event->name && sm_starts_with(event->name, "sched:sched_switch")));
}

bool sm_off_cpu_applies(const struct sm_events *events)
{
	bool leaving = false, measured_by_perf = false;
	sm_for_each(event, events) {
		leaving |= sm_event_marks_leaving(event);
		measured_by_perf |= event->is_off_cpu;
	}
	return leaving && !measured_by_perf &&
	       (events->any_sample_wakes ||
		(!events->untimed && sm_events_any(events, SM_ATTR_CONTEXT_SWITCH)));
}

static bool keep_if_asleep(struct sm_sleeper *thread)
{
	if (thread->state == SM_AWAKE)
		sm_vec_free(&thread->frames);
	return thread->state != SM_AWAKE;
}

struct sm_error *sm_off_cpu_add_sample(struct sm_off_cpu *off_cpu, const struct sm_resolved *sample,
				       const uint32_t *frames, uint32_t context)
{
	/* The idle task waits for nothing, and a task that has exited has no tid. */
	if (!sample->id.tid || sample->id.tid == SM_KERNEL_PID)
		return NULL;
	if (off_cpu->threads.count >= FEWEST_TO_SWEEP + 2 * off_cpu->kept_at_last_sweep) {
		sm_table_retain(thread, &off_cpu->threads, keep_if_asleep(thread));
		off_cpu->kept_at_last_sweep = off_cpu->threads.count;
	}
	struct sm_sleeper *thread = sm_table_put(&off_cpu->threads, &sample->id.tid);
	SM_TRY_ALLOC(thread);
	thread->state = SM_SAMPLED;
	thread->sample = *sample;
	thread->context = context;
	thread->frames.count = 0;
	SM_TRY_ALLOC(sm_vec_append(&thread->frames, frames, sample->depth));
	return NULL;
}

const struct sm_sleeper *sm_off_cpu_switch(struct sm_off_cpu *off_cpu,
					   const struct sm_resolved *item)
{
	struct sm_sleeper *thread = sm_table_find(&off_cpu->threads, &item->id.tid);
	if (!thread || thread->state == SM_AWAKE)
		return NULL;
	/* Leaving twice means that records were lost, and that the stack is an older one. */
	if (item->kind == SM_RESOLVED_SWITCH && item->record.misc & SM_MISC_SWITCH_OUT) {
		thread->state = thread->state == SM_SAMPLED ? SM_SWITCHED_OUT : SM_AWAKE;
		return NULL;
	}
	thread->state = SM_AWAKE;
	bool same_thread =
		item->id.pid == thread->sample.id.pid && item->lifetime == thread->sample.lifetime;
	return same_thread && item->id.time >= thread->sample.id.time ? thread : NULL;
}
