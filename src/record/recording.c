#include "record/recording.h"

#include "record/dialect.h"
#include "record/event_name.h"
#include "record/features.h"

enum { EVENT_UPDATE_NAME = 2 };

void sm_recording_free(struct sm_recording *recording)
{
	sm_simpleperf_free(recording->simpleperf);
	sm_bundle_release(recording->bundle);
	sm_events_free(&recording->events);
	sm_vec_free(&recording->type_names);
	sm_vec_free(&recording->build_ids);
	sm_arena_free(&recording->arena);
}

struct sm_error *sm_recording_add_event(struct sm_recording *recording, struct sm_cursor attr,
					struct sm_cursor ids, const char *file, uint64_t offset)
{
	if (recording->events.count == SM_MAX_EVENTS)
		return sm_error_bad_data(file, offset, "it has more than %d events", SM_MAX_EVENTS);
	SM_TRY_ALLOC(attr.data = sm_arena_copy(&recording->arena, attr.data, attr.len));
	SM_TRY(sm_events_add(&recording->events, attr, ids));
	recording->rounds_are_void |=
		sm_event_has(sm_vec_last(&recording->events), SM_ATTR_WRITE_BACKWARD);
	return NULL;
}

struct sm_error *sm_recording_add_type_name(struct sm_recording *recording, struct sm_cursor entry)
{
	struct sm_event_type_name type = { .config = sm_cursor_u64(&entry) };
	type.name =
		sm_arena_string(&recording->arena, sm_cursor_text(&entry, sm_cursor_left(&entry)));
	SM_TRY_ALLOC(type.name && sm_vec_push(&recording->type_names, type));
	return NULL;
}

static struct sm_error *absorb_attr(struct sm_recording *recording, const struct sm_record *record)
{
	struct sm_cursor ids = sm_record_body(record), peek = ids;
	sm_cursor_u32(&peek);
	uint32_t size = sm_cursor_u32(&peek);
	size = size ? size : SM_SMALLEST_ATTR;
	struct sm_cursor attr = { .data = sm_cursor_take(&ids, size),
				  .len = size,
				  .swap = ids.swap };
	ids.failed |= size < SM_SMALLEST_ATTR;
	SM_TRY(sm_record_check(record, &ids, "HEADER_ATTR"));
	return sm_recording_add_event(recording, attr, ids, record->file, record->offset);
}

static struct sm_error *absorb_event_update(struct sm_recording *recording, struct sm_cursor body)
{
	uint64_t kind = sm_cursor_u64(&body);
	const struct sm_event *event = sm_event_by_id(&recording->events, sm_cursor_u64(&body));
	struct sm_text name = sm_cursor_text(&body, sm_cursor_left(&body));
	if (kind == EVENT_UPDATE_NAME && event && name.length)
		SM_TRY_ALLOC(recording->events.items[event->index].name =
				     sm_arena_string(&recording->arena, name));
	return NULL;
}

static struct sm_error *absorb_feature(struct sm_recording *recording, struct sm_cursor body,
				       const struct sm_callbacks *callbacks)
{
	uint64_t feature = sm_cursor_u64(&body);
	if (body.failed || feature >= SM_FEATURE_COUNT)
		return NULL;
	size_t size = sm_cursor_left(&body);
	const uint8_t *data = sm_arena_copy(&recording->arena, body.data + body.pos, size);
	SM_TRY_ALLOC(data);
	return sm_recording_add_feature(recording, feature, data, size, callbacks);
}

struct sm_error *sm_recording_absorb(struct sm_recording *recording, const struct sm_record *record,
				     const struct sm_callbacks *callbacks)
{
	struct sm_cursor body = sm_record_body(record);
	switch (record->type) {
	case SM_RECORD_ATTR:
		return absorb_attr(recording, record);
	case SM_RECORD_EVENT_TYPE:
		return sm_recording_add_type_name(recording, body);
	case SM_RECORD_BUILD_ID:
		SM_TRY(sm_recording_add_build_id(recording, &body, record->misc));
		return sm_record_check(record, &body, "HEADER_BUILD_ID");
	case SM_RECORD_EVENT_UPDATE:
		return absorb_event_update(recording, body);
	case SM_RECORD_TIME_CONV:
		recording->time_conv = sm_time_conv_of(body);
		return NULL;
	case SM_RECORD_FEATURE:
		return absorb_feature(recording, body, callbacks);
	default:
		return sm_recording_absorb_private(recording, record);
	}
}

/* The old table has no types, so a configuration alone only identifies a tracepoint. */
static const char *type_name(const struct sm_recording *recording, const struct sm_event *event)
{
	if (recording->type_names.count == recording->events.count &&
	    recording->type_names.items[event->index].config == event->config)
		return recording->type_names.items[event->index].name;
	sm_for_each(type, &recording->type_names)
		if (event->type == SM_TYPE_TRACEPOINT && type->config == event->config)
			return type->name;
	return NULL;
}

struct sm_error *sm_recording_name_events(struct sm_recording *recording)
{
	SM_TRY(sm_recording_apply_event_desc(recording));
	sm_for_each(event, &recording->events) {
		if (!event->name)
			event->name = type_name(recording, event);
		event->is_off_cpu = event->type == SM_TYPE_SOFTWARE &&
				    event->config == SM_SOFTWARE_BPF_OUTPUT && event->name &&
				    strcmp(event->name, SM_OFF_CPU_EVENT) == 0;
		if (event->name && *event->name)
			continue;
		SM_AUTO_FREE char *name = NULL;
		SM_TRY(sm_event_default_name(event, &name));
		SM_TRY_ALLOC(event->name = sm_arena_string(&recording->arena, sm_text_of(name)));
	}
	return NULL;
}
