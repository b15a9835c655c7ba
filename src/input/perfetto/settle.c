/* What can be worked out only after the last packet, because it depends on the order of time. */
#include "input/perfetto/trace.h"

enum {
	/* A first total that is this many times any later step has overwritten samples in it. */
	IMPLAUSIBLE_STEPS = 16
};

/* CPU samples */

static bool share_total(const struct sm_trace_sample *a, const struct sm_trace_sample *b)
{
	return a->counter == b->counter && a->cpu == b->cpu;
}

static int compare_totals(const void *left, const void *right)
{
	const struct sm_trace_sample *a = *(struct sm_trace_sample *const *)left,
				     *b = *(struct sm_trace_sample *const *)right;
	if (!share_total(a, b))
		return a->counter != b->counter ? SM_COMPARE(a->counter, b->counter)
						: SM_COMPARE(a->cpu, b->cpu);
	return a->time != b->time ? SM_COMPARE(a->time, b->time) : SM_COMPARE(a, b);
}

static void subtract_totals(struct sm_trace_sample **run, size_t count)
{
	uint64_t largest = 0;
	for (size_t i = count; --i;) {
		/* A total that fell belongs to a new recording, which counted from zero. */
		if (run[i]->weight >= run[i - 1]->weight)
			run[i]->weight -= run[i - 1]->weight;
		largest = SM_MAX(largest, run[i]->weight);
	}
	if (largest && run[0]->weight / IMPLAUSIBLE_STEPS > largest)
		run[0]->weight = run[1]->weight;
}

static struct sm_error *settle_samples(struct sm_trace *trace)
{
	SM_AUTO_VEC SM_VEC(struct sm_trace_sample *) totals = { 0 };
	sm_for_each(sample, &trace->samples) {
		const struct sm_trace_counter_key *counter =
			&trace->counters.items[sample->counter].key;
		struct sm_stamp stamp = { sample->time, sample->clock_plus_one };
		/* Chrome's own traces are all on the one clock, and may have no snapshot. */
		if (!sm_clocks_convert(&trace->clocks, stamp, &sample->time) && sample->stack &&
		    counter->sampler != SM_SAMPLER_STREAMING) {
			SM_TRY(sm_trace_note(&trace->health, SM_TROUBLE_NO_CLOCK, 0,
					     !counter->is_follower));
			sample->stack = 0;
		}
		SM_TRY_ALLOC(!counter->is_total || sm_vec_push(&totals, sample));
	}

	sm_vec_sort(&totals, compare_totals);
	for (size_t first = 0, end = 0; first < totals.count; first = end) {
		while (end < totals.count && share_total(totals.items[first], totals.items[end]))
			end++;
		subtract_totals(totals.items + first, end - first);
	}
	return NULL;
}

/* Heap dumps */

struct total {
	struct total_key {
		uint64_t callstack;
		uint32_t stack, sequence;
	} key;
	struct sm_heap_amount allocated, freed;
};

struct totals {
	SM_TABLE(struct total) table;
};

static void free_totals(struct totals *totals)
{
	sm_table_free(&totals->table);
}

static int compare_dumps(const void *left, const void *right)
{
	const struct sm_heap_dump *a = left, *b = right;
	if (a->process != b->process)
		return SM_COMPARE(a->process, b->process);
	if (!sm_dumps_share_heap(a, b))
		return a->heap != b->heap ? SM_COMPARE(a->heap, b->heap)
					  : SM_COMPARE(a->is_graph, b->is_graph);
	return a->stamp.time != b->stamp.time ? SM_COMPARE(a->stamp.time, b->stamp.time)
					      : SM_COMPARE(a->first_sample, b->first_sample);
}

static struct sm_error *order_dumps(struct sm_trace *trace)
{
	size_t kept = 0;
	sm_for_each(dump, &trace->dumps) {
		if (!dump->is_closed)
			continue;
		if (!sm_clocks_convert(&trace->clocks, dump->stamp, &dump->stamp.time)) {
			SM_TRY(sm_trace_note(&trace->health, SM_TROUBLE_NO_CLOCK, 0,
					     dump->sample_count));
			continue;
		}
		sm_clocks_convert(&trace->clocks, dump->start, &dump->start.time);
		SM_TRY(sm_trace_task_at(&trace->tasks, dump->machine, dump->pid, dump->stamp.time,
					&dump->process));
		trace->dumps.items[kept++] = *dump;
	}
	trace->dumps.count = kept;
	sm_vec_sort(&trace->dumps, compare_dumps);
	return NULL;
}

static bool fell(struct sm_heap_amount from, struct sm_heap_amount to)
{
	return to.count < from.count || to.size < from.size;
}

/* Moves `total` on to `amount`, and leaves the difference there. */
static void step(struct sm_heap_amount *total, struct sm_heap_amount *amount)
{
	struct sm_heap_amount before = *total;
	*total = *amount;
	amount->count -= before.count;
	amount->size -= before.size;
}

static struct sm_error *subtract_dump(struct sm_trace *trace, const struct sm_heap_dump *dump,
				      struct totals *totals)
{
	for (size_t i = 0; i < dump->sample_count; i++) {
		struct sm_heap_sample *sample = &trace->heap_samples.items[dump->first_sample + i];
		if (!sample->stack)
			continue;
		struct total_key key = { sample->callstack, sample->stack, dump->sequence };
		struct total *total = sm_table_put(&totals->table, &key);
		SM_TRY_ALLOC(total);
		if (fell(total->allocated, sample->allocated) ||
		    fell(total->freed, sample->freed)) {
			SM_TRY(sm_trace_note(&trace->health, SM_TROUBLE_TOTAL_FELL, dump->pid, 1));
			sample->stack = 0;
			continue;
		}
		step(&total->allocated, &sample->allocated);
		step(&total->freed, &sample->freed);
		if (!(sample->allocated.count | sample->allocated.size | sample->freed.count |
		      sample->freed.size))
			sample->stack = 0;
	}
	return NULL;
}

static struct sm_error *settle_dumps(struct sm_trace *trace)
{
	SM_GUARD(free_totals) struct totals totals = { 0 };
	SM_TRY(order_dumps(trace));
	sm_for_each(dump, &trace->dumps) {
		if (dump != trace->dumps.items && !sm_dumps_share_heap(dump - 1, dump))
			free_totals(&totals);
		if (!dump->is_graph)
			SM_TRY(subtract_dump(trace, dump, &totals));
	}
	return NULL;
}

struct sm_error *sm_trace_settle(struct sm_trace *trace)
{
	sm_index_free(&trace->stacks.index);
	sm_clocks_settle(&trace->clocks);
	SM_TRY(sm_trace_tasks_settle(&trace->tasks, &trace->clocks));
	SM_TRY(settle_samples(trace));
	return settle_dumps(trace);
}
