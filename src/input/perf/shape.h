/*
 * Telling records from damage. They have no checksum, so this goes by what no recorder writes. The
 * first two tests run on every record, and give a newer perf the benefit of the doubt.
 */
#pragma once

#include "base/limits.h"
#include "record/sample.h"

/* Set the first two members. */
struct sm_shapes {
	const struct sm_events *events;
	bool swap;
	bool samples_are_tight; /* one was seen that its fields fill exactly */

	/* Most samples are some words and perhaps a call chain, alike for all events. */
	size_t events_compared;
	uint32_t plain_size; /* without the chain's entries; 0 unless that holds for those events */
	bool has_chain;
};

/* Reads SM_RECORD_HEADER_SIZE bytes, and says whether a record can start with them. */
static inline bool sm_read_record_head(struct sm_record *record, const uint8_t *data)
{
	enum { LAST_POSSIBLE_TYPE = 1 << 17 };
	sm_record_read_header(record, data);
	if (sm_likely(record->type - 1 < SM_RECORD_FIRST_PRIVATE_TYPE - 1))
		return record->size >= SM_RECORD_HEADER_SIZE;
	record->size |= (uint32_t)record->misc << 16;
	return record->type && record->type <= LAST_POSSIBLE_TYPE &&
	       record->size >= SM_RECORD_HEADER_SIZE && record->size <= SM_LARGEST_RECORD;
}

/* A quick way to know that the fields of a whole record fit. False says nothing. */
static inline bool sm_is_plain_sample(const struct sm_shapes *shapes,
				      const struct sm_record *record)
{
	if (record->type != SM_RECORD_SAMPLE || !shapes->plain_size ||
	    record->size < shapes->plain_size)
		return false;
	const uint8_t *count = record->data + shapes->plain_size - sizeof(uint64_t);
	uint64_t entries = shapes->has_chain ? sm_load_u64(count, record->swap) : 0;
	return entries <= UINT16_MAX &&
	       record->size == shapes->plain_size + entries * sizeof(uint64_t);
}

/* Whether the fields of a whole record agree with its size. */
bool sm_fields_fit(struct sm_shapes *shapes, const struct sm_record *record);

/* An sm_record_probe with `shapes` for its context. It believes only in the types that it knows. */
uint64_t sm_probe_record(void *shapes, const uint8_t *bytes, size_t size);

/* The length of the lines of text that start here, if a record or the end follows them; else 0. */
size_t sm_stray_text_length(const struct sm_shapes *shapes, const uint8_t *bytes, size_t size);

bool sm_ends_in_text(const struct sm_record *record);
