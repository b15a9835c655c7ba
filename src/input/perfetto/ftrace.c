/*
 * The three ftrace events that tell when a pid is reused, and what a thread is called. All others
 * are passed over by their length. Nothing else depends on them, so damage here is ignored.
 */
#include "input/perfetto/payloads.h"

enum {
	BUNDLE_EVENT = 2,
	EVENT_TIMESTAMP = 1,
};

/* The numbers of an event and of its fields. */
static const struct task_event_layout {
	uint64_t number;
	enum sm_task_news news;
	uint64_t id, name;
} layouts[] = {
	{ 235, SM_TASK_STARTED, .id = 1, .name = 2 }, /* task_newtask */
	{ 236, SM_TASK_THREAD, .id = 1, .name = 3 },  /* task_rename */
	{ 240, SM_TASK_ENDED, .id = 2 },	      /* sched_process_free */
};

static struct sm_error *add_event(struct sm_packet *packet, const struct task_event_layout *layout,
				  struct sm_cursor whole, struct sm_cursor body)
{
	struct sm_task_event event = { .news = layout->news,
				       .machine = packet->sequence->key.machine,
				       .detail = SM_NO_ID };
	struct sm_field field;
	uint64_t timestamp = 0;
	while (sm_next_field(&whole, &field))
		timestamp = field.number == EVENT_TIMESTAMP ? field.value : timestamp;
	while (sm_next_field(&body, &field)) {
		struct sm_text text = { (const char *)field.data, field.size };
		if (field.number == layout->id)
			event.id = (uint32_t)field.value;
		else if (field.number == layout->name)
			SM_TRY(sm_strings_intern(&packet->trace->strings, text, &event.name));
	}
	SM_TRY(sm_packet_stamp(packet, SM_CLOCK_BOOTTIME, timestamp, &event.stamp));
	SM_TRY_ALLOC(body.failed || sm_vec_push(&packet->trace->tasks.events, event));

	int64_t time;
	if (sm_clocks_convert(&packet->trace->clocks, event.stamp, &time))
		packet->latest_time = SM_MAX(packet->latest_time, time);
	return NULL;
}

struct sm_error *sm_on_ftrace(struct sm_packet *packet, struct sm_cursor bundle)
{
	for (struct sm_field event, field; sm_next_field(&bundle, &event);) {
		if (event.number != BUNDLE_EVENT)
			continue;
		/* An event has a few numbers, and one message that says what happened. */
		struct sm_cursor fields = sm_field_content(&event);
		bool found;
		while ((found = sm_next_field(&fields, &field)) && field.type != SM_WIRE_BYTES)
			continue;
		for (size_t i = 0; found && i < SM_COUNT_OF(layouts); i++)
			if (sm_unlikely(field.number == layouts[i].number))
				SM_TRY(add_event(packet, &layouts[i], sm_field_content(&event),
						 sm_field_content(&field)));
	}
	return NULL;
}
