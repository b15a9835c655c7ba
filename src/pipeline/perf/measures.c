#include "pipeline/perf/measures.h"

#include "base/text.h"
#include "pipeline/perf/off_cpu.h"
#include "record/event_name.h"

void sm_measures_free(struct sm_measures *measures)
{
	sm_vec_free(&measures->by_event);
	sm_table_free(&measures->readings);
}

static uint64_t nominal_period(const struct sm_event *event)
{
	if (sm_event_has(event, SM_ATTR_FREQ) && sm_event_is_clock(event) &&
	    event->period_or_frequency)
		return UINT64_C(1000000000) / event->period_or_frequency;
	return event->is_off_cpu ? 0 : sm_event_fixed_period(event);
}

static struct sm_error *add_measure(const struct sm_events *events, const struct sm_event *event,
				    struct sm_profile *profile, uint32_t *ret)
{
	/* Two events of one name are still two events. */
	size_t number = 1;
	for (const struct sm_event *earlier = events->items; earlier < event; earlier++)
		number += strcmp(earlier->name, event->name) == 0;
	SM_AUTO_FREE char *name =
		number > 1 ? sm_format("%s#%zu", event->name, number) : strdup(event->name);
	SM_AUTO_FREE char *family = name ? sm_event_family(name) : NULL;
	SM_TRY_ALLOC(family);
	return sm_profile_add_measure(profile, name, family,
				      sm_event_is_clock(event) || event->is_off_cpu ? "nanoseconds"
										    : "count",
				      nominal_period(event), ret);
}

struct sm_error *sm_measures_update(struct sm_measures *measures, struct sm_recording *recording,
				    struct sm_profile *profile)
{
	const struct sm_events *events = &recording->events;
	SM_TRY(sm_recording_name_events(recording));
	while (measures->by_event.count < events->count) {
		uint32_t measure;
		SM_TRY(add_measure(events, &events->items[measures->by_event.count], profile,
				   &measure));
		SM_TRY_ALLOC(sm_vec_push(&measures->by_event, measure));
	}
	if (sm_off_cpu_applies(events)) {
		SM_TRY(sm_profile_add_measure(profile, SM_OFF_CPU_EVENT, SM_OFF_CPU_EVENT,
					      "nanoseconds", 0, &measures->off_cpu_plus_one));
		profile->measures.items[measures->off_cpu_plus_one++].is_derived = true;
	}
	return NULL;
}

struct sm_error *sm_measures_read_counters(struct sm_measures *measures,
					   const struct sm_events *events,
					   const struct sm_perf_sample *sample, uint64_t *unknown,
					   struct sm_shares *ret)
{
	const struct sm_event *leader = sample->id.event;

	ret->count = 0;
	for (size_t i = 0; i < sm_sample_counter_count(sample); i++) {
		struct sm_counter counter = sm_sample_counter(sample, i);
		const struct sm_event *event = events->count == 1 && !i
						       ? events->items
						       : sm_event_by_id(events, counter.id);
		if (!event) {
			++*unknown;
			continue;
		}
		struct sm_counter_key key = sm_counter_key_of(sample, counter);
		struct sm_counter_reading *reading = sm_table_put(&measures->readings, &key);
		SM_TRY_ALLOC(reading);
		uint64_t delta =
			counter.value - (counter.value < reading->value ? 0 : reading->value);
		reading->value = counter.value;
		if (delta || event->index == leader->index)
			SM_TRY_ALLOC(sm_vec_push(
				ret, (struct sm_share_of_sample){
					     .weight = delta,
					     .measure = measures->by_event.items[event->index] }));
	}
	return NULL;
}
