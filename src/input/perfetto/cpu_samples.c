/* The three kinds of packet that hold samples of call stacks. */
#include "base/limits.h"
#include "input/perfetto/payloads.h"
#include "record/abi.h"

enum {
	SKIPPED_QUEUE_FULL = 3,
	SKIPPED_OUT_OF_SCOPE = 4,
	STOPPED_BY_GUARDRAIL = 1,
	MODE_BITS = 3,
	NO_CPU = UINT16_MAX, /* in a packed execution context */
};

/* PerfSample numbers its modes as perf does; StackSample does not. */
static const enum sm_cpu_mode stack_sample_modes[] = {
	SM_MODE_UNKNOWN,    SM_MODE_USER,	SM_MODE_KERNEL,
	SM_MODE_HYPERVISOR, SM_MODE_GUEST_USER, SM_MODE_GUEST_KERNEL,
};

static struct sm_trace_sample new_sample(struct sm_stamp stamp)
{
	return (struct sm_trace_sample){ .time = stamp.time,
					 .clock_plus_one = stamp.clock_plus_one,
					 .cpu = SM_NO_ID };
}

/* A `callstack` of 0 leaves the sample with the stack that it has. */
static struct sm_error *add_sample(struct sm_packet *packet, struct sm_trace_sample sample,
				   uint64_t callstack)
{
	struct sm_trace *trace = packet->trace;
	struct sm_waiting_sample added = { callstack, trace->samples.count, false };
	SM_TRY_ALLOC(sm_vec_push(&trace->samples, sample));
	return callstack ? sm_sequence_find_stack(packet->sequence, trace, added) : NULL;
}

static struct sm_error *note_troubles(struct sm_trace_health *health,
				      const Sm__Pf__PerfSample *perf)
{
	if (perf->producer_event && perf->producer_event->stop_reason == STOPPED_BY_GUARDRAIL)
		SM_TRY(sm_trace_note(health, SM_TROUBLE_PERF_GUARDRAIL, 0, 1));
	if (perf->has_skip_reason && perf->skip_reason != SKIPPED_OUT_OF_SCOPE)
		SM_TRY(sm_trace_note(health,
				     perf->skip_reason == SKIPPED_QUEUE_FULL
					     ? SM_TROUBLE_UNWIND_QUEUE_FULL
					     : SM_TROUBLE_SAMPLES_SKIPPED,
				     0, 1));
	return sm_trace_note(health, SM_TROUBLE_RECORDS_LOST, perf->cpu, perf->records_lost);
}

struct sm_error *sm_on_perf_sample(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__PerfSample *perf = message;
	SM_TRY(note_troubles(&packet->trace->health, perf));
	if (perf->records_lost || perf->producer_event)
		return NULL;

	struct sm_trace_sample sample = new_sample(packet->stamp);
	uint64_t callstack = perf->has_skip_reason ? 0 : perf->callstack;
	sample.cpu = perf->cpu;
	sample.mode = perf->mode <= SM_MODE_GUEST_USER ? perf->mode : SM_MODE_UNKNOWN;
	SM_TRY(sm_packet_thread(packet, perf->pid, perf->tid, &sample.thread));

	const struct sm_ids *counters = &packet->sequence->perf_counters;
	if (!counters->count) {
		sample.weight = 1;
		SM_TRY(sm_describe_counter(packet, NULL, SM_SAMPLER_PERF, &sample.counter));
		return add_sample(packet, sample, callstack);
	}
	/* A sample without a stack is kept, because the next one's totals count from it. */
	for (size_t i = 0; i < counters->count && i <= perf->n_follower_counts; i++) {
		sample.counter = counters->items[i];
		uint64_t period = packet->trace->counters.items[sample.counter].key.period;
		sample.weight = i	 ? perf->follower_counts[i - 1]
				: period ? period
					 : perf->timebase_count;
		SM_TRY(add_sample(packet, sample, callstack));
	}
	return NULL;
}

struct sm_error *sm_on_streaming_profile(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__StreamingProfile *profile = message;
	struct sm_sequence *sequence = packet->sequence;
	uint32_t counter, thread = sequence->thread_plus_one - 1;
	SM_TRY(sm_describe_counter(packet, NULL, SM_SAMPLER_STREAMING, &counter));
	if (!sequence->thread_plus_one)
		SM_TRY(sm_packet_thread(packet, SM_NO_ID, SM_NO_ID, &thread));

	for (size_t i = 0; i < profile->n_callstacks; i++) {
		struct sm_stamp stamp;
		if (i < profile->n_delta_microseconds)
			sequence->streaming_time += profile->delta_microseconds[i] * 1000;
		SM_TRY(sm_packet_stamp(packet, SM_CLOCK_MONOTONIC, sequence->streaming_time,
				       &stamp));
		struct sm_trace_sample sample = new_sample(stamp);
		sample.thread = thread;
		sample.counter = counter;
		sample.weight = 1;
		SM_TRY(add_sample(packet, sample, profile->callstacks[i]));
	}
	return NULL;
}

/* Each part of a StackSample comes inline, or by an interned id. */

static struct sm_error *read_task(const struct sm_packet *packet, const Sm__Pf__Task *task,
				  uint32_t *ret)
{
	return sm_packet_thread(packet, task && task->has_pid ? task->pid : SM_NO_ID,
				task && task->has_tid ? task->tid : SM_NO_ID, ret);
}

static uint32_t pack_execution(const Sm__Pf__Execution *execution)
{
	uint32_t cpu = execution && execution->has_cpu ? SM_MIN(execution->cpu, NO_CPU) : NO_CPU;
	uint32_t mode = execution ? execution->mode : 0;
	return cpu << MODE_BITS |
	       (mode < SM_COUNT_OF(stack_sample_modes) ? stack_sample_modes[mode] : 0);
}

static struct sm_error *read_inline_stack(struct sm_trace *trace, const Sm__Pf__InlineStack *stack,
					  uint32_t *ret)
{
	SM_AUTO_VEC struct sm_ids frames = { 0 };
	SM_TRY(sm_check_depth(trace->file, SM_NO_OFFSET, stack->n_frames));
	SM_TRY_ALLOC(sm_vec_extend(&frames, stack->n_frames));
	for (size_t i = 0; i < frames.count; i++) {
		const Sm__Pf__Line *line = stack->frames[frames.count - 1 - i];
		struct sm_trace_frame_key frame = { .line = line->number };
		SM_TRY(sm_trace_intern_bytes(trace, line->function, &frame.name));
		SM_TRY(sm_trace_intern_bytes(trace, line->source, &frame.source));
		SM_TRY(sm_trace_add_frame(trace, frame, &frames.items[i]));
	}
	return sm_stacks_intern(&trace->stacks, frames.items, frames.count, NULL, ret);
}

static struct sm_error *look_up(struct sm_packet *packet, enum sm_id_space space, uint64_t iid,
				uint32_t *ret)
{
	return sm_interning_get(&packet->sequence->interning, packet->trace, space, iid, ret);
}

/* Counter 0 is the sample's own, and the others are its followers. */
static struct sm_error *find_counter(struct sm_packet *packet, const Sm__Pf__StackSample *stack,
				     size_t number, uint32_t *ret)
{
	const struct sm_ids *defaults = &packet->sequence->stack_counters;
	const Sm__Pf__Counter *given = stack->counter;
	uint64_t iid = stack->counter_iid;
	if (number) {
		given = number <= stack->n_followers ? stack->followers[number - 1] : NULL;
		iid = number <= stack->n_follower_iids ? stack->follower_iids[number - 1] : 0;
	}
	*ret = number < defaults->count ? defaults->items[number] : SM_UNRESOLVED;
	if (iid)
		SM_TRY(look_up(packet, SM_IDS_COUNTER, iid, ret));
	else if (given || (!number && !defaults->count))
		SM_TRY(sm_describe_counter(packet, given, SM_SAMPLER_STACK, ret));
	return number && *ret != SM_UNRESOLVED ? sm_counter_as_follower(packet, ret) : NULL;
}

struct sm_error *sm_on_stack_sample(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__StackSample *stack = message;
	struct sm_trace *trace = packet->trace;
	struct sm_trace_sample sample = new_sample(packet->stamp);
	uint32_t execution = pack_execution(stack->execution);
	SM_TRY(stack->task_iid ? look_up(packet, SM_IDS_THREAD, stack->task_iid, &sample.thread)
			       : read_task(packet, stack->task, &sample.thread));
	if (stack->execution_iid)
		SM_TRY(look_up(packet, SM_IDS_EXECUTION, stack->execution_iid, &execution));
	SM_TRY(find_counter(packet, stack, 0, &sample.counter));
	if (sample.thread == SM_UNRESOLVED || execution == SM_UNRESOLVED ||
	    sample.counter == SM_UNRESOLVED)
		return sm_trace_note(&trace->health, SM_TROUBLE_UNKNOWN_ID, 0, 1);

	sample.cpu = execution >> MODE_BITS == NO_CPU ? SM_NO_ID : execution >> MODE_BITS;
	sample.mode = execution & SM_MODE_MASK;
	if (stack->stack)
		SM_TRY(read_inline_stack(trace, stack->stack, &sample.stack));
	for (size_t i = 0; i <= stack->n_follower_weights; i++) {
		if (i)
			SM_TRY(find_counter(packet, stack, i, &sample.counter));
		if (sample.counter == SM_UNRESOLVED)
			continue;
		sample.weight = i		    ? stack->follower_weights[i - 1]
				: stack->has_weight ? stack->weight
						    : 1;
		sample.weight *= trace->counters.items[sample.counter].key.scale;
		SM_TRY(add_sample(packet, sample, stack->callstack));
	}
	return NULL;
}

struct sm_error *sm_on_interned_data(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__InternedData *data = message;
	struct sm_interning *interning = &packet->sequence->interning;
	uint32_t value;
	for (size_t i = 0; i < data->n_tasks; i++) {
		SM_TRY(read_task(packet, data->tasks[i], &value));
		SM_TRY(sm_interning_set(interning, SM_IDS_THREAD, data->tasks[i]->iid, value));
	}
	for (size_t i = 0; i < data->n_executions; i++)
		SM_TRY(sm_interning_set(interning, SM_IDS_EXECUTION, data->executions[i]->iid,
					pack_execution(data->executions[i])));
	for (size_t i = 0; i < data->n_counters; i++) {
		SM_TRY(sm_describe_counter(packet, data->counters[i], SM_SAMPLER_STACK, &value));
		SM_TRY(sm_interning_set(interning, SM_IDS_COUNTER, data->counters[i]->iid, value));
	}
	return sm_interning_add(interning, packet->trace, data);
}
