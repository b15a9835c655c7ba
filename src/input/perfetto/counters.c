/* What samples count: each counter's name and unit, and how its weights are to be read. */
#include "base/text.h"
#include "input/perfetto/payloads.h"
#include <inttypes.h>

enum {
	CPU_CLOCK = 1,
	TASK_CLOCK = 3,
	NANOSECONDS = 1000000000,
};

/* By Perfetto's numbers, as perf calls them. */
static const char *const event_names[] = {
	"cpu-clock", /* the default */
	"cpu-clock",
	"page-faults",
	"task-clock",
	"context-switches",
	"cpu-migrations",
	"minor-faults",
	"major-faults",
	"alignment-faults",
	"emulation-faults",
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
	"dummy",
};

static const char *const unit_names[] = { [1] = "nanoseconds", [4] = "bytes" };

struct sm_error *sm_packet_counter(const struct sm_packet *packet, struct sm_trace_counter_key key,
				   uint32_t *ret)
{
	key.sequence = key.is_total ? packet->sequence->key.id : 0;
	const struct sm_trace_counter *counter = sm_table_put(&packet->trace->counters, &key);
	SM_TRY_ALLOC(counter);
	*ret = sm_table_id(&packet->trace->counters, counter);
	return NULL;
}

struct sm_error *sm_counter_as_follower(const struct sm_packet *packet, uint32_t *counter)
{
	struct sm_trace_counter_key key = packet->trace->counters.items[*counter].key;
	key.is_follower = true;
	return sm_packet_counter(packet, key, counter);
}

struct sm_error *sm_describe_counter(const struct sm_packet *packet, const Sm__Pf__Counter *counter,
				     enum sm_sampler sampler, uint32_t *ret)
{
	static const Sm__Pf__Counter unknown = SM__PF__COUNTER__INIT;
	counter = counter ? counter : &unknown;
	struct sm_trace *trace = packet->trace;
	struct sm_trace_counter_key key = { .scale = SM_MAX(counter->multiplier, 1),
					    .sampler = sampler };
	const char *unit =
		counter->unit < SM_COUNT_OF(unit_names) ? unit_names[counter->unit] : NULL;
	SM_TRY(counter->name.len ? sm_trace_intern_bytes(trace, counter->name, &key.name)
				 : sm_trace_intern(trace, "cpu", &key.name));
	SM_TRY(counter->unit_name.len ? sm_trace_intern_bytes(trace, counter->unit_name, &key.unit)
				      : sm_trace_intern(trace, unit ? unit : "count", &key.unit));
	return sm_packet_counter(packet, key, ret);
}

static struct sm_error *name_event(struct sm_trace *trace, const Sm__Pf__Follower *event,
				   sm_string *ret)
{
	if (event->name.len)
		return sm_trace_intern_bytes(trace, event->name, ret);
	if (event->tracepoint && event->tracepoint->name.len)
		return sm_trace_intern_bytes(trace, event->tracepoint->name, ret);
	if (!event->raw && event->counter < SM_COUNT_OF(event_names))
		return sm_trace_intern(trace, event_names[event->counter], ret);
	SM_AUTO_FREE char *name = event->raw ? sm_format("raw-%" PRIu32 "-0x%" PRIx64,
							 event->raw->type, event->raw->config)
					     : sm_format("counter-%" PRIu32, event->counter);
	SM_TRY_ALLOC(name);
	return sm_trace_intern(trace, name, ret);
}

/*
 * The step between two running totals includes whatever ran unsampled on that CPU, so a period is
 * the better weight wherever there is one. A NULL `timebase` makes the event a follower.
 */
static struct sm_error *add_perf_counter(struct sm_packet *packet, const Sm__Pf__Follower *event,
					 const Sm__Pf__Timebase *timebase)
{
	bool is_clock = !event->raw && !event->tracepoint &&
			(event->counter <= CPU_CLOCK || event->counter == TASK_CLOCK);
	struct sm_trace_counter_key key = { .scale = 1, .is_follower = !timebase };
	if (timebase && timebase->period)
		key.period = timebase->period;
	else if (timebase && timebase->frequency && is_clock)
		key.period = NANOSECONDS / timebase->frequency;
	key.is_total = !key.period;

	uint32_t counter;
	SM_TRY(name_event(packet->trace, event, &key.name));
	SM_TRY(sm_trace_intern(packet->trace, is_clock ? "nanoseconds" : "count", &key.unit));
	SM_TRY(sm_packet_counter(packet, key, &counter));
	SM_TRY_ALLOC(sm_vec_push(&packet->sequence->perf_counters, counter));
	return NULL;
}

static struct sm_error *set_perf_defaults(struct sm_packet *packet,
					  const Sm__Pf__PerfDefaults *defaults)
{
	const Sm__Pf__Timebase *timebase = defaults->timebase;
	SM_TRY(sm_trace_note(&packet->trace->health, SM_TROUBLE_SHARDED, 0,
			     defaults->shard_count > 1));
	if (!timebase)
		return NULL;
	Sm__Pf__Follower event = { .counter = timebase->counter,
				   .tracepoint = timebase->tracepoint,
				   .raw = timebase->raw,
				   .name = timebase->name };
	SM_TRY(add_perf_counter(packet, &event, timebase));
	for (size_t i = 0; i < defaults->n_followers; i++)
		SM_TRY(add_perf_counter(packet, defaults->followers[i], NULL));
	return NULL;
}

static struct sm_error *set_stack_defaults(struct sm_packet *packet,
					   const Sm__Pf__StackDefaults *defaults)
{
	for (size_t i = 0; i <= defaults->n_followers; i++) {
		uint32_t counter;
		SM_TRY(sm_describe_counter(packet,
					   i ? defaults->followers[i - 1] : defaults->counter,
					   SM_SAMPLER_STACK, &counter));
		SM_TRY_ALLOC(sm_vec_push(&packet->sequence->stack_counters, counter));
	}
	return NULL;
}

struct sm_error *sm_on_defaults(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__Defaults *defaults = message;
	struct sm_sequence *sequence = packet->sequence;
	sequence->clock_id = defaults->clock;
	sequence->perf_counters.count = sequence->stack_counters.count = 0;
	if (defaults->perf)
		SM_TRY(set_perf_defaults(packet, defaults->perf));
	return defaults->stack ? set_stack_defaults(packet, defaults->stack) : NULL;
}
