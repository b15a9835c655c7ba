#include "record/dialect.h"

#include "base/callbacks.h"
#include "record/event_name.h"

struct sm_error *sm_recording_adopt_simpleperf(struct sm_recording *recording)
{
	SM_TRY_ALLOC(recording->simpleperf = calloc(1, sizeof(*recording->simpleperf)));
	recording->events.unknown_ids_mean_first = true;
	sm_for_each(event, &recording->events)
		event->chain_is_adjusted = true;
	return NULL;
}

/* Old recordings have nothing private, but their command starts with the recorder's path. */
static bool is_simpleperf(const struct sm_recording *recording)
{
	for (unsigned feature = SM_FEATURE_FILE; feature <= SM_FEATURE_INIT_MAP; feature++)
		if (recording->features[feature].data)
			return true;
	const char *command = recording->command ? recording->command : "";
	size_t length = strcspn(command, " ");
	const char *slash = memrchr(command, '/', length);
	return sm_starts_with(slash ? slash + 1 : command, "simpleperf");
}

static struct sm_error *name_events(struct sm_recording *recording)
{
	const char *type_info = sm_simpleperf_meta(recording->simpleperf, "event_type_info");
	sm_for_each(event, &recording->events) {
		SM_AUTO_FREE char *name = NULL;
		SM_TRY(sm_event_simpleperf_name(event, type_info, &name));
		if (name)
			SM_TRY_ALLOC(event->name =
					     sm_arena_string(&recording->arena, sm_text_of(name)));
	}
	return NULL;
}

struct sm_error *sm_recording_detect_simpleperf(struct sm_recording *recording,
						const struct sm_callbacks *callbacks)
{
	if (!is_simpleperf(recording))
		return NULL;
	SM_TRY(sm_recording_adopt_simpleperf(recording));
	struct sm_simpleperf *simpleperf = recording->simpleperf;
	simpleperf->meta = recording->features[SM_FEATURE_META_INFO];
	SM_TRY_ALLOC(simpleperf->meta.data = sm_arena_copy(
			     &simpleperf->arena, simpleperf->meta.data, simpleperf->meta.len));
	/* It sorts as it records, and puts mappings before their first sample with no true time. */
	recording->events.untimed = true;
	recording->events.any_sample_wakes = sm_simpleperf_says(simpleperf, "trace_offcpu");

	bool is_protobuf = !recording->features[SM_FEATURE_FILE].data;
	struct sm_cursor files =
		recording->features[is_protobuf ? SM_FEATURE_FILE2 : SM_FEATURE_FILE];
	SM_TRY(sm_simpleperf_read_files(simpleperf, is_protobuf, &files));
	recording->damage.in_description |= files.failed;
	if (files.failed)
		SM_TRY(sm_warn(
			callbacks,
			"%s: its list of symbols is damaged, so some frames are left unnamed",
			recording->name));
	return name_events(recording);
}

static struct sm_error *absorb_kernel_symbols(struct sm_simpleperf *simpleperf,
					      const struct sm_record *record)
{
	struct sm_cursor body = sm_record_body(record);
	struct sm_text text = sm_cursor_text(&body, sm_cursor_u32(&body));
	SM_TRY(sm_record_check(record, &body, "KERNEL_SYMBOL"));
	if (!simpleperf)
		return NULL;
	simpleperf->kallsyms.count = 0;
	SM_TRY_ALLOC(sm_vec_append(&simpleperf->kallsyms, text.chars, text.length));
	return NULL;
}

static struct sm_error *absorb_event_ids(struct sm_events *events, const struct sm_record *record)
{
	struct sm_cursor body = sm_record_body(record);
	for (uint64_t count = sm_cursor_u64(&body); count; count--) {
		uint64_t event = sm_cursor_u64(&body), id = sm_cursor_u64(&body);
		if (body.failed)
			break;
		if (event >= events->count)
			return sm_error_bad_data(
				record->file, record->offset,
				"this EVENT_ID record names an event that does not exist");
		SM_TRY(sm_events_add_id(events, (uint32_t)event, id));
	}
	return sm_record_check(record, &body, "EVENT_ID");
}

/* Unlike perf's record, simpleperf's has the data inside. */
static struct sm_error *absorb_tracing_data(struct sm_recording *recording,
					    const struct sm_record *record)
{
	struct sm_cursor body = sm_record_body(record), formats = { .len = sm_cursor_u32(&body) };
	const uint8_t *data = sm_cursor_take(&body, formats.len);
	if (!recording->simpleperf || !data || !formats.len)
		return NULL;
	SM_TRY_ALLOC(formats.data = sm_arena_copy(&recording->arena, data, formats.len));
	recording->features[SM_FEATURE_TRACING_DATA] = formats;
	return NULL;
}

struct sm_error *sm_recording_absorb_private(struct sm_recording *recording,
					     const struct sm_record *record)
{
	if (record->type == SM_RECORD_KERNEL_SYMBOL)
		return absorb_kernel_symbols(recording->simpleperf, record);
	if (record->type == SM_RECORD_TRACING_DATA ||
	    record->type == SM_RECORD_PRIVATE_TRACING_DATA)
		return absorb_tracing_data(recording, record);
	return record->type == SM_RECORD_EVENT_ID ? absorb_event_ids(&recording->events, record)
						  : NULL;
}
