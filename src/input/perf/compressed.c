#include "input/perf/compressed.h"

#include "base/decompress.h"

enum {
	CHECKED_TOGETHER = 1 << 20, /* twice the buffer that perf empties at a time, by default */
	SUSPICIOUS_ZEROS = 24,
};

void sm_compressed_free(struct sm_compressed *self)
{
	free(self->unpacked.data);
	sm_zstd_free(&self->zstd);
}

void sm_compressed_lose(struct sm_compressed *self)
{
	sm_zstd_restart(&self->zstd);
	self->unpacked.position = self->unpacked.end = self->checked = self->owed.size = 0;
	self->has_more = false;
	self->is_lost = true;
}

static void give_up(struct sm_compressed *self)
{
	sm_note_hole(self->damage, self->owed);
	sm_compressed_lose(self);
}

bool sm_compressed_is_settled(const struct sm_compressed *self)
{
	return !sm_window_left(&self->unpacked) && !self->zstd.is_mid_block;
}

void sm_compressed_add(struct sm_compressed *self, const struct sm_record *record)
{
	struct sm_cursor body = sm_record_body(record);
	uint64_t size = record->type == SM_RECORD_COMPRESSED2 ? sm_cursor_u64(&body)
							      : sm_cursor_left(&body);
	const uint8_t *data = sm_cursor_take(&body, size);
	if (self->is_lost && sm_compression_of(data, size) != SM_COMPRESSION_ZSTD) {
		self->damage->skipped_bytes += record->size;
		return;
	}
	static const uint8_t zeros[SUSPICIOUS_ZEROS];
	self->has_zeros = (self->has_zeros && self->zstd.is_mid_block) ||
			  memmem(data, size, zeros, sizeof(zeros));
	if (!self->owed.size || sm_compressed_is_settled(self))
		self->owed = (struct sm_hole){
			record->file,
			"a compressed record, and those after it, which build on it",
			record->offset,
		};
	self->owed.size += record->size;
	self->packed = (ZSTD_inBuffer){ .src = data, .size = size };
	self->offset = record->offset;
	self->size = record->size;
	self->has_more = true;
	self->is_lost = false;
	/* To zstd, zeros are empty blocks, but it writes none. */
	if (!self->zstd.is_mid_block && size >= 3 && memcmp(data, zeros, 3) == 0)
		give_up(self);
}

/*
 * Zeros among a block's literals unpack well, to records of the right shape with the wrong values.
 * Compressed data seldom has a run of zeros, and the samples of one buffer seldom go back in time.
 * Both at once are damage.
 */
static bool goes_back_in_time(const struct sm_events *events, const struct sm_record *record,
			      uint64_t *latest)
{
	if (record->type != SM_RECORD_SAMPLE || !events->count ||
	    sm_event_has(events->items, SM_ATTR_WRITE_BACKWARD))
		return false;
	uint64_t before = *latest;
	*latest = sm_sample_time(events, record);
	return *latest < before;
}

/* Counts the whole records as `checked`, unless something in the window is no record. */
static bool check(struct sm_compressed *self)
{
	const struct sm_window *window = &self->unpacked;
	struct sm_record record = { .swap = self->shapes->swap };
	size_t at = 0;
	uint64_t time = 0;
	for (; window->end - at >= SM_RECORD_HEADER_SIZE; at += record.size) {
		if (!sm_read_record_head(&record, window->data + at))
			return false;
		if (record.size > window->end - at)
			break;
		if (!(sm_is_plain_sample(self->shapes, &record) ||
		      sm_fields_fit(self->shapes, &record)) ||
		    (self->has_zeros && goes_back_in_time(self->shapes->events, &record, &time)))
			return false;
	}
	self->checked = at;
	return true;
}

static struct sm_error *unpack(struct sm_compressed *self)
{
	struct sm_window *window = &self->unpacked;
	SM_TRY(sm_window_make_room(window, CHECKED_TOGETHER));
	ZSTD_outBuffer out = { window->data, window->size, window->end };
	const char *fault;
	do
		SM_TRY(sm_zstd_try(&self->zstd, &self->packed, &out, self->owed.file, self->offset,
				   &fault));
	while (!fault && out.pos < out.size && self->packed.pos < self->packed.size);
	self->has_more = out.pos > window->end;
	window->end = out.pos;
	if (fault || !check(self))
		give_up(self);
	return NULL;
}

struct sm_error *sm_compressed_next(struct sm_compressed *self, struct sm_record *ret)
{
	while (!self->checked && self->has_more)
		SM_TRY(unpack(self));
	if (!self->checked)
		return NULL;
	sm_read_record_head(ret, self->unpacked.data + self->unpacked.position);
	ret->offset = self->offset;
	self->unpacked.position += ret->size;
	self->checked -= ret->size;
	/* What came before this compressed record has been given, and cannot be lost any more. */
	self->owed.offset = self->offset;
	self->owed.size = self->size;
	return NULL;
}
