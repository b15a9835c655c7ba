#include "input/report/records.h"

#include "base/cursor.h"
#include "base/limits.h"
#include <inttypes.h>

static const char magic[] = "SIMPLEPERF";

enum {
	MAGIC_SIZE = sizeof(magic) - 1,
	VERSION = 1,
	LAST_FIELD_OF_2016 = 4,
};

static bool has_magic(const struct sm_source *source)
{
	return source->head_size >= MAGIC_SIZE && memcmp(source->head, magic, MAGIC_SIZE) == 0;
}

/* With no magic to go by: the first record must be a single field that exactly fills its size. */
static bool is_2016_form(const struct sm_source *source)
{
	struct sm_cursor head = { .data = source->head,
				  .len = source->head_size,
				  .swap = SM_HOST_IS_BIG_ENDIAN };
	uint64_t size = sm_cursor_u32(&head), length = 0;
	const uint8_t *tag = sm_cursor_take(&head, 1), *byte;
	for (unsigned shift = 0; shift < 32 && (byte = sm_cursor_take(&head, 1)); shift += 7) {
		length |= (uint64_t)(*byte & 0x7f) << shift;
		if (!(*byte & 0x80))
			return (*tag & 7) == 2 && *tag >> 3 && *tag >> 3 <= LAST_FIELD_OF_2016 &&
			       size == head.pos - 4 + length;
	}
	return false;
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
	if (!record)
		return bad_record(self, self->number, self->record_offset,
				  "is not a valid message");
	if (record->file && record->file->id != self->symbol_counts.count)
		return bad_record(self, self->number, self->record_offset,
				  "has the file id %" PRIu32 ", where %zu comes next",
				  record->file->id, self->symbol_counts.count);
	if (record->file)
		SM_TRY_ALLOC(sm_vec_push(&self->symbol_counts, (uint32_t)record->file->n_symbol));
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

struct sm_error *sm_report_records_next(struct sm_report_records *self,
					const Sm__Report__Record **ret)
{
	const uint8_t *bytes;
	*ret = NULL;
	self->record_offset = self->input.offset;
	SM_TRY(sm_buffered_take(&self->input, sizeof(uint32_t), &bytes));
	uint32_t size = bytes ? sm_load_u32(bytes, SM_HOST_IS_BIG_ENDIAN) : 0;
	if (bytes && !size)
		return check_uses(self);
	if (size > SM_LARGEST_RECORD)
		return bad_record(self, self->number, self->record_offset,
				  "gives its size as %" PRIu32 " bytes", size);
	if (bytes)
		SM_TRY(sm_buffered_take(&self->input, size, &bytes));
	if (!bytes) {
		self->was_cut = true;
		return self->may_be_cut
			       ? NULL
			       : bad_record(
					 self, self->number, self->record_offset,
					 "is cut short or missing: the stream has no proper end");
	}
	SM_TRY(sm_unpack(&self->unpacker, &sm__report__record__descriptor, bytes, size, ret));
	SM_TRY(check_record(self, *ret));
	self->number++;
	return NULL;
}
