#include "input/report/records.h"

#include "base/cursor.h"
#include "base/limits.h"
#include "base/resync.h"
#include "base/wire.h"
#include <inttypes.h>

static const char magic[] = "SIMPLEPERF";

enum {
	MAGIC_SIZE = sizeof(magic) - 1,
	VERSION = 1,
	LAST_FIELD_OF_2016 = 4,
	LAST_FIELD = 6,
};

static bool has_magic(const struct sm_source *source)
{
	return source->head_size >= MAGIC_SIZE && memcmp(source->head, magic, MAGIC_SIZE) == 0;
}

/* The size of a record that is a single field which exactly fills it, as all are; else 0. */
static uint64_t measure(const uint8_t *bytes, size_t size, unsigned last_field)
{
	struct sm_cursor head = { bytes, .len = size, .swap = SM_HOST_IS_BIG_ENDIAN };
	uint64_t total = sizeof(uint32_t) + sm_cursor_u32(&head);
	struct sm_field field;
	return sm_field_head(&head, &field) && field.type == SM_WIRE_BYTES &&
			       field.number <= last_field && total == head.pos + field.size
		       ? total
		       : 0;
}

static bool is_2016_form(const struct sm_source *source)
{
	return measure(source->head, source->head_size, LAST_FIELD_OF_2016);
}

bool sm_report_recognizes(const struct sm_source *source)
{
	return has_magic(source) || is_2016_form(source);
}

struct sm_error *sm_report_records_start(struct sm_source *source, struct sm_report_records *ret)
{
	*ret = (struct sm_report_records){ .input.source = source,
					   .has_magic = has_magic(source),
					   .number = 1 };
	if (!sm_report_recognizes(source))
		return sm_error_bad_data(
			source->name, 0,
			"it does not start with %s, so it is not the output of `report-sample --protobuf`",
			magic);
	if (!ret->has_magic)
		return NULL;
	struct sm_cursor head = { source->head, MAGIC_SIZE, source->head_size,
				  SM_HOST_IS_BIG_ENDIAN, false };
	uint16_t version = sm_cursor_u16(&head);
	ret->input.offset = head.pos;
	if (version != VERSION)
		return sm_error_bad_data(source->name, MAGIC_SIZE,
					 "its version is %u, and only %d is known", version,
					 VERSION);
	return NULL;
}

void sm_report_records_free(struct sm_report_records *records)
{
	sm_vec_free(&records->symbol_counts);
	sm_table_free(&records->uses);
	sm_buffered_free(&records->input);
	sm_unpacker_free(&records->unpacker);
}

#define bad_record(self, number, offset, format, ...)                                       \
	sm_error_bad_data((self)->input.source->name, offset, "record %" PRIu64 " " format, \
			  number, ##__VA_ARGS__)

static struct sm_error *note_uses(struct sm_report_records *self, const Sm__Report__Sample *sample)
{
	for (size_t i = 0; i < sample->n_callchain; i++) {
		const Sm__Report__Frame *frame = sample->callchain[i];
		if (frame->symbol_id < -1)
			return bad_record(self, self->number, self->record_offset,
					  "has the symbol id %" PRId32, frame->symbol_id);
		struct sm_report_use *use = sm_table_put(&self->uses, &frame->file_id);
		SM_TRY_ALLOC(use);
		if (!use->record || frame->symbol_id > use->symbol)
			*use = (struct sm_report_use){ frame->file_id, frame->symbol_id,
						       self->number, self->record_offset };
	}
	return NULL;
}

static struct sm_error *check_record(struct sm_report_records *self,
				     const Sm__Report__Record *record)
{
	/* Damage may have cost some files, each of which took more than a byte. */
	uint64_t may_be_lost = self->damage ? self->damage->skipped_bytes : 0;
	if (record->file && (record->file->id < self->symbol_counts.count ||
			     record->file->id > self->files_met + may_be_lost))
		return bad_record(self, self->number, self->record_offset,
				  "has the file id %" PRIu32 ", where %zu comes next",
				  record->file->id, self->symbol_counts.count);
	self->files_met += record->file != NULL;
	if (record->file)
		SM_TRY_ALLOC(sm_vec_fill_to(&self->symbol_counts, record->file->id) &&
			     sm_vec_push(&self->symbol_counts, (uint32_t)record->file->n_symbol));
	return record->sample ? note_uses(self, record->sample) : NULL;
}

static struct sm_error *check_uses(const struct sm_report_records *self)
{
	sm_for_each(use, &self->uses) {
		if (use->key >= self->symbol_counts.count)
			return bad_record(self, use->record, use->offset,
					  "uses the file id %" PRIu32 ", but there are %zu files",
					  use->key, self->symbol_counts.count);
		if (use->symbol >= self->symbol_counts.items[use->key])
			return bad_record(self, use->record, use->offset,
					  "uses the symbol id %" PRId64 ", but file %" PRIu32
					  " has %" PRIu32 " symbols",
					  use->symbol, use->key,
					  self->symbol_counts.items[use->key]);
	}
	return NULL;
}

static uint64_t probe_record(void *context, const uint8_t *bytes, size_t size)
{
	static const uint8_t end[sizeof(uint32_t)];
	(void)context;
	if (size == sizeof(end) && memcmp(bytes, end, size) == 0)
		return size;
	return measure(bytes, size, LAST_FIELD);
}

/* Steps over what is no record. `may_be_cut` is for one that only lacks its end. */
static struct sm_error *recover(struct sm_report_records *self, bool may_be_cut)
{
	const struct sm_source *source = self->input.source;
	bool found;
	SM_TRY(sm_skip_to_records(&self->input, probe_record, NULL, &found));
	/* Zeros end many a record, so those alone do not show that the stream is whole. */
	self->has_ended = !found || source->size - self->input.offset == sizeof(uint32_t);
	if (self->has_ended && may_be_cut)
		sm_note_cut(self->damage,
			    (struct sm_cut){ source->name,
					     "the report is cut short, and its names come last",
					     self->record_offset, source->cut });
	else if (self->number == 1 && self->has_magic)
		return bad_record(
			self, self->number, self->record_offset,
			"is damaged, and it lists the events, so no sample can be trusted");
	else
		sm_note_hole(self->damage,
			     (struct sm_hole){ source->name, "no whole record is there",
					       self->record_offset,
					       self->input.offset - self->record_offset });
	return NULL;
}

static struct sm_error *finish(struct sm_report_records *self)
{
	const struct sm_source *source = self->input.source;
	self->has_ended = true;
	if (self->damage && source->cut)
		sm_note_cut(self->damage, (struct sm_cut){ source->name, "the report is cut short",
							   self->record_offset, true });
	return self->damage && self->damage->hole_count ? NULL : check_uses(self);
}

/* Gives a record, ends the stream, or steps over damage. */
static struct sm_error *step(struct sm_report_records *self, const Sm__Report__Record **ret)
{
	struct sm_cursor bytes;
	self->record_offset = self->input.offset;
	SM_TRY(sm_buffered_peek(&self->input, sizeof(uint32_t) + 1, &bytes));
	bytes.swap = SM_HOST_IS_BIG_ENDIAN;
	uint32_t size = sm_cursor_u32(&bytes);
	if (!bytes.failed && !size && !sm_cursor_left(&bytes))
		return finish(self);
	if (!bytes.failed && (!size || size > SM_LARGEST_RECORD))
		return self->damage ? recover(self, false)
				    : bad_record(self, self->number, self->record_offset,
						 "gives its size as %" PRIu32 " bytes", size);

	size_t total = sizeof(uint32_t) + size, with_next = total + sizeof(uint32_t) + 1;
	SM_TRY(sm_buffered_peek(&self->input, with_next, &bytes));
	const uint8_t *data = sm_cursor_take(&bytes, total);
	if (!data)
		return self->damage
			       ? recover(self, true)
			       : bad_record(
					 self, self->number, self->record_offset,
					 "is cut short or missing: the stream has no proper end");
	/* A size of 0 that is not the end is a hole, which may have begun inside this record. */
	bool ends_in_hole = !data[total - 1] && !sm_cursor_u32(&bytes) && !bytes.failed &&
			    sm_cursor_left(&bytes);
	SM_TRY(ends_in_hole ? NULL
			    : sm_unpack(&self->unpacker, &sm__report__record__descriptor,
					data + sizeof(uint32_t), size, ret));
	if (!*ret)
		return self->damage ? recover(self, false)
				    : bad_record(self, self->number, self->record_offset,
						 "is not a valid message");
	SM_TRY(check_record(self, *ret));
	self->input.offset += total;
	self->number++;
	return NULL;
}

struct sm_error *sm_report_records_next(struct sm_report_records *self,
					const Sm__Report__Record **ret)
{
	for (*ret = NULL; !*ret && !self->has_ended;)
		SM_TRY(step(self, ret));
	return NULL;
}
