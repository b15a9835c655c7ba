#include "input/perf_proto/reader.h"

#include "base/callbacks.h"
#include "base/fields.h"
#include "base/limits.h"
#include "base/unpack.h"
#include "input/perf_proto/metadata.h"
#include "record/encode.h"
#include <inttypes.h>

enum {
	FIELD_FILE_ATTR = 1,
	FIELD_EVENT = 2,
	RECORDS_PER_ROUND = 4096,
};

struct proto_reader {
	struct sm_record_reader reader;
	struct sm_buffered input;
	struct sm_unpacker unpacker;
	struct sm_retelling retelling;
	bool was_cut;
	unsigned since_round;
};

/* A Perfetto trace starts with the same field, but its packets are not made like this. */
bool sm_perf_proto_recognizes(const struct sm_source *source)
{
	struct sm_cursor head = { source->head, .len = source->head_size };
	struct sm_field field, inner;
	if (!sm_field_head(&head, &field) || field.number != FIELD_FILE_ATTR || !field.size)
		return false;
	bool is_whole = field.size <= sm_cursor_left(&head), has_attr = false;
	head.len = is_whole ? head.pos + field.size : head.len;
	while (sm_next_field(&head, &field)) {
		if (field.number == 2 && (field.type == SM_WIRE_VARINT || has_attr))
			continue;
		if (field.number != 1 || field.type != SM_WIRE_BYTES)
			return false;
		struct sm_cursor attr = sm_field_content(&field);
		while (sm_next_field(&attr, &inner))
			attr.failed = inner.type != SM_WIRE_VARINT;
		if (attr.failed)
			return false;
		has_attr = true;
	}
	return is_whole ? !head.failed : has_attr;
}

/* Gives NULL at the end. The other fields go to `rest`, unless that is NULL. */
static struct sm_error *next_event(struct proto_reader *self, struct sm_bytes *rest,
				   uint64_t *offset, Sm__Quipper__Event **ret)
{
	for (*ret = NULL;;) {
		struct sm_stored_field stored;
		SM_TRY(sm_read_field(&self->input, "PerfDataProto", &stored));
		struct sm_field field = stored.field;
		*offset = stored.offset;
		self->was_cut |= stored.whole.failed;
		if (!field.data)
			return NULL;
		if (field.number == FIELD_EVENT) {
			SM_TRY(sm_unpack(&self->unpacker, &sm__quipper__event__descriptor,
					 field.data, field.size, ret));
			return *ret ? NULL
				    : sm_error_bad_data(self->input.source->name, *offset,
							"this event is not a valid message");
		}
		if (!rest)
			continue;
		SM_TRY(sm_check_limit(self->input.source->name, *offset,
				      "the size of what describes the events",
				      rest->count + stored.whole.len, SM_LARGEST_RECORD));
		SM_TRY_ALLOC(sm_vec_append(rest, stored.whole.data, stored.whole.len));
	}
}

/* What describes the events comes after them, so they are read twice. */
static struct sm_error *describe(struct proto_reader *self, const struct sm_callbacks *callbacks)
{
	const struct sm_source *source = self->input.source;
	SM_AUTO_VEC struct sm_bytes rest = { 0 };
	struct sm_proto_survey survey = { 0 };
	for (uint64_t count = 0, offset;; count++) {
		Sm__Quipper__Event *event;
		SM_TRY(next_event(self, &rest, &offset, &event));
		if (!event)
			break;
		sm_proto_survey_add(&survey, event);
		if (count % RECORDS_PER_ROUND == 0)
			SM_TRY(sm_progress(callbacks, SM_STAGE_READING, offset, source->size));
	}
	if (self->was_cut || source->cut)
		SM_TRY(sm_warn(
			callbacks,
			"%s: the recording is cut short; every whole record, up to byte %" PRIu64
			", was used",
			source->name, self->input.offset));

	Sm__Quipper__PerfData *metadata;
	SM_TRY(sm_unpack(&self->unpacker, &sm__quipper__perf_data__descriptor, rest.items,
			 rest.count, &metadata));
	if (!metadata)
		return sm_error_bad_data(source->name, SM_NO_OFFSET,
					 "what describes its events is not a valid message");
	sm_buffered_free(&self->input);
	self->input.offset = 0;
	return sm_proto_describe(metadata, &survey, callbacks, &self->reader.recording);
}

static struct sm_error *next(struct sm_record_reader *reader, struct sm_source **home,
			     struct sm_record *ret)
{
	struct proto_reader *self = (struct proto_reader *)reader;
	*home = NULL;
	*ret = (struct sm_record){ .file = reader->recording.name, .offset = self->input.offset };
	/* The events are in order, and saying so lets the scanner hand them on. */
	if (++self->since_round == RECORDS_PER_ROUND) {
		self->since_round = 0;
		sm_record_begin(&self->retelling.record, SM_RECORD_FINISHED_ROUND, 0);
		return sm_record_end(&self->retelling.record, ret);
	}
	while (!ret->data) {
		Sm__Quipper__Event *event;
		SM_TRY(next_event(self, NULL, &ret->offset, &event));
		if (!event)
			return NULL;
		SM_TRY(sm_proto_retell(&self->retelling, &reader->recording.events, event, ret));
	}
	return NULL;
}

static void progress(const struct sm_record_reader *reader, uint64_t *done, uint64_t *total)
{
	const struct proto_reader *self = (const struct proto_reader *)reader;
	sm_source_progress(self->input.source, self->input.offset, done, total);
}

static void close_reader(struct sm_record_reader *reader)
{
	struct proto_reader *self = (struct proto_reader *)reader;
	sm_retelling_free(&self->retelling);
	sm_unpacker_free(&self->unpacker);
	sm_buffered_free(&self->input);
	sm_recording_free(&reader->recording);
	sm_source_close(self->input.source);
	free(self);
}

struct sm_error *sm_perf_proto_open(struct sm_source *source, const struct sm_callbacks *callbacks,
				    struct sm_record_reader **ret)
{
	struct proto_reader *self = malloc(sizeof(*self));
	if (!self) {
		sm_source_close(source);
		return sm_error_no_memory();
	}
	*self = (struct proto_reader){
		.reader = { .recording = { .name = source->name, .modified = source->modified },
			    .next = next,
			    .progress = progress,
			    .close = close_reader },
		.input.source = source,
	};
	SM_GUARD(sm_record_reader_close_at) struct sm_record_reader *reader = &self->reader;
	SM_TRY(sm_source_spool(source));
	SM_TRY(describe(self, callbacks));
	*ret = sm_take(reader);
	return NULL;
}
