/* heapprofd's packets. A dump may take several, and may define its stacks after their use. */
#include "input/perfetto/payloads.h"

enum { CLIENT_TIMED_OUT = 1 };

static struct sm_error *note_troubles(struct sm_trace_health *health, const Sm__Pf__HeapDump *dump)
{
	SM_TRY(sm_trace_note(health, SM_TROUBLE_BUFFER_CORRUPTED, dump->pid,
			     dump->buffer_corrupted));
	SM_TRY(sm_trace_note(health, SM_TROUBLE_BUFFER_OVERRAN, dump->pid,
			     dump->buffer_overran || dump->client_error == CLIENT_TIMED_OUT));
	SM_TRY(sm_trace_note(health, SM_TROUBLE_REJECTED_CONCURRENT, dump->pid,
			     dump->rejected_concurrent));
	return sm_trace_note(health, SM_TROUBLE_HEAP_GUARDRAIL, dump->pid, dump->hit_guardrail);
}

static struct sm_heap_sample totals_of(const Sm__Pf__HeapDump *dump,
				       const Sm__Pf__HeapSample *sample, bool sees_frees)
{
	struct sm_heap_sample totals = { .callstack = sample->callstack };
	if (sample->has_peak) {
		/* Recorders from before `original_interval` got the count at the peak wrong. */
		totals.allocated.count = dump->original_interval ? sample->peak_count : 0;
		totals.allocated.size = sample->peak;
		return totals;
	}
	totals.allocated = (struct sm_heap_amount){ sample->allocations, sample->allocated };
	if (sees_frees)
		totals.freed = (struct sm_heap_amount){ sample->frees, sample->freed };
	return totals;
}

static struct sm_error *add_dump(struct sm_packet *packet, const Sm__Pf__HeapDump *given)
{
	struct sm_trace *trace = packet->trace;
	struct sm_heap_dump dump = { .machine = packet->sequence->key.machine,
				     .sequence = packet->sequence->key.id,
				     .pid = given->pid,
				     .interval = given->interval,
				     .first_sample = trace->heap_samples.count,
				     .sample_count = given->n_samples };
	SM_TRY(note_troubles(&trace->health, given));
	SM_TRY(sm_packet_stamp(packet, SM_CLOCK_MONOTONIC_COARSE, given->timestamp, &dump.stamp));
	dump.start = dump.stamp;
	if (given->start_timestamp)
		dump.start.time = (int64_t)given->start_timestamp;
	SM_TRY(given->heap.len ? sm_trace_intern_bytes(trace, given->heap, &dump.heap)
			       : sm_trace_intern(trace, "unknown", &dump.heap));

	/* ART reports allocations alone: its collector frees without telling. */
	bool sees_frees = strcmp(sm_trace_string(trace, dump.heap), SM_ART_HEAP) != 0;
	for (size_t i = 0; i < given->n_samples; i++)
		SM_TRY_ALLOC(sm_vec_push(&trace->heap_samples,
					 totals_of(given, given->samples[i], sees_frees)));
	SM_TRY_ALLOC(trace->dumps.count < UINT32_MAX &&
		     sm_vec_push(&packet->sequence->open_dumps, (uint32_t)trace->dumps.count) &&
		     sm_vec_push(&trace->dumps, dump));
	return NULL;
}

static struct sm_error *close_dumps(struct sm_sequence *sequence, struct sm_trace *trace)
{
	sm_for_each(id, &sequence->open_dumps) {
		struct sm_heap_dump *dump = &trace->dumps.items[*id];
		dump->is_closed = true;
		for (size_t at = dump->first_sample; at < dump->first_sample + dump->sample_count;
		     at++) {
			const struct sm_heap_sample *sample = &trace->heap_samples.items[at];
			struct sm_waiting_sample waiting = { sample->callstack, at, true };
			if (!sample->stack)
				SM_TRY(sm_sequence_find_stack(sequence, trace, waiting));
		}
	}
	sequence->open_dumps.count = 0;
	sm_interning_free(&sequence->android_10);
	return NULL;
}

struct sm_error *sm_on_heap_profile(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__HeapProfile *profile = message;
	struct sm_sequence *sequence = packet->sequence;
	if (profile->index > sequence->next_heap_index)
		SM_TRY(sm_trace_note(&packet->trace->health, SM_TROUBLE_HEAP_PACKET_MISSING, 0,
				     profile->index - sequence->next_heap_index));
	sequence->next_heap_index = profile->index + 1;

	SM_TRY(sm_interning_add_android_10(&sequence->android_10, packet->trace, profile));
	for (size_t i = 0; i < profile->n_dumps; i++)
		SM_TRY(add_dump(packet, profile->dumps[i]));
	return profile->continued ? NULL : close_dumps(sequence, packet->trace);
}
