#include "input/perf_proto/reader.h"

#include "base/callbacks.h"
#include "base/limits.h"
#include "base/resync.h"
#include "base/unpack.h"
#include "base/wire.h"
#include "input/perf_proto/metadata.h"
#include "record/encode.h"

enum {
	FIELD_FILE_ATTR = 1,
	FIELD_EVENT = 2,
	EVENT_KEY = FIELD_EVENT << 3 | SM_WIRE_BYTES,
	LAST_FIELD = 127, /* with room for new ones */
	RECORDS_PER_ROUND = 4096,
};

struct proto_reader {
	struct sm_record_reader reader;
	struct sm_buffered input;
	struct sm_unpacker unpacker;
	struct sm_retelling retelling;
	struct sm_damage *damage, known_damage; /* the second pass meets it again */
	bool has_met_event;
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

static bool read_head(struct sm_cursor *cur, struct sm_field *ret)
{
	return sm_field_head(cur, ret) && ret->number <= LAST_FIELD &&
	       ret->size <= SM_LARGEST_RECORD &&
	       (ret->type == SM_WIRE_BYTES ||
		(ret->type == SM_WIRE_VARINT && ret->number > FIELD_EVENT));
}

/* An event is made of its header, which starts with its type, and then a body and a time. */
static bool starts_like_event(struct sm_cursor content)
{
	struct sm_field header, type;
	return sm_field_head(&content, &header) && header.number == 1 &&
	       header.type == SM_WIRE_BYTES && sm_field_head(&content, &type) && type.number == 1 &&
	       type.type == SM_WIRE_VARINT;
}

static uint64_t probe_event(void *context, const uint8_t *bytes, size_t size)
{
	struct sm_cursor cur = { bytes, .len = size };
	struct sm_field field;
	(void)context;
	return read_head(&cur, &field) && field.number == FIELD_EVENT && field.size <= UINT16_MAX &&
			       starts_like_event(cur)
		       ? cur.pos + field.size
		       : 0;
}

/* `may_be_cut` is for a field that only lacks its end. */
static struct sm_error *recover(struct proto_reader *self, bool may_be_cut)
{
	const char *name = self->input.source->name;
	uint64_t start = self->input.offset;
	bool found;
	SM_TRY(sm_skip_to_records(&self->input, probe_event, NULL, &found));
	if (!found && may_be_cut)
		sm_note_cut(self->damage,
			    (struct sm_cut){ name, "the recording is cut short", start });
	else if (!self->has_met_event)
		return sm_error_bad_data(
			name, start,
			"the data is damaged where it describes its events, so no sample can be trusted");
	else
		sm_note_hole(self->damage, (struct sm_hole){ name, "no whole event is there", start,
							     self->input.offset - start });
	return NULL;
}

/* Shows the next field with its head, unless it is damaged. The cursor fails if that has no end. */
static struct sm_error *peek_field(struct proto_reader *self, struct sm_field *field,
				   struct sm_cursor *ret)
{
	struct sm_cursor bytes;
	SM_TRY(sm_buffered_peek(&self->input, SM_LONGEST_FIELD_HEAD, &bytes));
	size_t start = bytes.pos;
	*ret = (struct sm_cursor){ 0 };
	if (!read_head(&bytes, field)) {
		ret->failed = bytes.failed && !sm_cursor_left(&bytes);
		return NULL;
	}
	size_t head_size = bytes.pos - start, size = head_size + field->size;
	SM_TRY(sm_buffered_peek(&self->input, size + 1, &bytes));
	const uint8_t *data = bytes.data + bytes.pos;
	ret->failed = sm_cursor_left(&bytes) < size;
	if (ret->failed || sm_ends_in_hole(data, size, sm_cursor_left(&bytes)))
		return NULL;
	/* Writers keep the events together, so this would be damage that swallows some. */
	if (self->has_met_event && field->number > FIELD_EVENT && field->size &&
	    sm_cursor_left(&bytes) > size && data[size] == EVENT_KEY &&
	    !protobuf_c_message_descriptor_get_field(&sm__quipper__perf_data__descriptor,
						     (unsigned)field->number))
		return NULL;
	*ret = (struct sm_cursor){ data, .len = size };
	field->data = data + head_size;
	return NULL;
}

/* Gives NULL at the end. The other fields go to `rest`, unless that is NULL. */
static struct sm_error *next_event(struct proto_reader *self, struct sm_bytes *rest,
				   uint64_t *offset, Sm__Quipper__Event **ret)
{
	const struct sm_source *source = self->input.source;
	for (*ret = NULL; !*ret && self->input.offset < source->size;) {
		struct sm_field field;
		struct sm_cursor whole;
		*offset = self->input.offset;
		SM_TRY(peek_field(self, &field, &whole));
		if (whole.data && field.number == FIELD_EVENT)
			SM_TRY(sm_unpack(&self->unpacker, &sm__quipper__event__descriptor,
					 field.data, field.size, ret));
		if (!whole.data || (field.number == FIELD_EVENT && !*ret)) {
			SM_TRY(recover(self, whole.failed));
			continue;
		}
		self->input.offset += whole.len;
		self->has_met_event |= *ret != NULL;
		if (*ret || !rest)
			continue;
		SM_TRY(sm_check_limit(source->name, *offset,
				      "the size of what describes the events",
				      rest->count + whole.len, SM_LARGEST_RECORD));
		SM_TRY_ALLOC(sm_vec_append(rest, whole.data, whole.len));
	}
	return NULL;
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
	if (source->cut)
		sm_note_cut(self->damage,
			    (struct sm_cut){ source->name, "the recording is cut short",
					     self->input.offset, true });
	self->damage = &self->known_damage;

	Sm__Quipper__PerfData *metadata;
	SM_TRY(sm_unpack(&self->unpacker, &sm__quipper__perf_data__descriptor, rest.items,
			 rest.count, &metadata));
	if (!metadata)
		return sm_error_bad_data(
			source->name, SM_NO_OFFSET,
			"the data is damaged: what describes its events is not a valid message");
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
		.damage = &self->reader.recording.damage,
	};
	SM_GUARD(sm_record_reader_close_at) struct sm_record_reader *reader = &self->reader;
	SM_TRY(sm_source_spool(source));
	SM_TRY(describe(self, callbacks));
	*ret = sm_take(reader);
	return NULL;
}
