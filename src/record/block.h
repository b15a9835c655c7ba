/* A run of consecutive records: the unit of work that the drivers hand out. */
#pragma once

#include "base/source.h"
#include "base/vec.h"
#include "record/sample.h"

struct sm_block {
	/* Its bytes are either held, or left where they can be read again. */
	uint8_t *held;
	struct sm_source *source;
	uint64_t source_offset;
	uint32_t size;
	bool swap;

	const char *file; /* for errors, like `offset` */
	uint64_t offset;
	bool offsets_are_exact;

	uint64_t first_ordinal;
	uint64_t floor; /* a record with an earlier time came too late, and takes this one */
	uint64_t min_time, max_time;
};

struct sm_block_reader {
	const struct sm_block *block;
	const uint8_t *bytes;
	uint32_t position;
	uint64_t ordinal;
};

/* `buffer` receives the bytes unless the block holds them. Any thread may call this. */
struct sm_error *sm_block_open(const struct sm_block *block, struct sm_bytes *buffer,
			       struct sm_block_reader *ret);

static inline struct sm_error *sm_block_changed(const struct sm_block *block)
{
	return sm_error_bad_data(block->file, block->offset,
				 "the file changed while it was being read");
}

static inline bool sm_block_has_more(const struct sm_block_reader *reader)
{
	return reader->position < reader->block->size;
}

static inline struct sm_error *sm_block_next(struct sm_block_reader *reader,
					     const struct sm_events *events,
					     struct sm_instant *when, struct sm_record *ret)
{
	const struct sm_block *block = reader->block;
	uint32_t left = block->size - reader->position;
	if (left < SM_RECORD_HEADER_SIZE)
		return sm_block_changed(block);
	ret->swap = block->swap;
	ret->file = block->file;
	ret->offset = block->offset + (block->offsets_are_exact ? reader->position : 0);
	sm_record_read_header(ret, reader->bytes + reader->position);
	if (ret->size < SM_RECORD_HEADER_SIZE || ret->size > left)
		return sm_block_changed(block);
	reader->position += ret->size;

	uint64_t time = sm_record_time(events, ret);
	*when = (struct sm_instant){ SM_MAX(time, block->floor), reader->ordinal++ };
	return NULL;
}
