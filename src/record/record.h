/* One record of a recording, as the bytes that were recorded. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "record/abi.h"

struct sm_record {
	const uint8_t *data; /* from its header on */
	uint32_t size, type;
	uint16_t misc;
	bool swap;
	/* For errors. Inside compressed data, the offset is that of a compressed record
	 * before it. */
	const char *file;
	uint64_t offset;
};

/* A point in a recording. Records of equal time keep their order in the file. */
struct sm_instant {
	uint64_t time, ordinal;
};

static inline bool sm_instant_before(struct sm_instant a, struct sm_instant b)
{
	return a.time < b.time || (a.time == b.time && a.ordinal < b.ordinal);
}

/* Points `record` at SM_RECORD_HEADER_SIZE or more bytes. The size that it reads is unchecked. */
static inline void sm_record_read_header(struct sm_record *record, const uint8_t *data)
{
	record->data = data;
	record->type = sm_load_u32(data, record->swap);
	record->misc = sm_load_u16(data + 4, record->swap);
	record->size = sm_load_u16(data + 6, record->swap);
}

static inline struct sm_cursor sm_record_body(const struct sm_record *record)
{
	return (struct sm_cursor){ record->data, SM_RECORD_HEADER_SIZE, record->size, record->swap,
				   false };
}

static inline enum sm_cpu_mode sm_record_mode(const struct sm_record *record)
{
	return record->misc & SM_MODE_MASK;
}

/* As perf calls the type, or "UNKNOWN". */
const char *sm_record_name(uint32_t type);

/* The outcome of reading the body of a record whose type is called `name`. */
static inline struct sm_error *sm_record_check(const struct sm_record *record,
					       const struct sm_cursor *body, const char *name)
{
	if (sm_likely(!body->failed))
		return NULL;
	return sm_error_bad_data(record->file, record->offset,
				 "the fields of this %s record run past its size of %u bytes", name,
				 record->size);
}
