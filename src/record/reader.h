/* What an input format provides: a recording's records, in the order in which they are stored. */
#pragma once

#include "base/source.h"
#include "record/recording.h"

struct sm_record_reader {
	struct sm_recording recording;

	/*
	 * Gives a record that lasts until the next call, or one whose `data` is NULL at the end.
	 * `home` is the seekable source that holds those very bytes at the record's offset, or
	 * NULL.
	 */
	struct sm_error *(*next)(struct sm_record_reader *reader, struct sm_source **home,
				 struct sm_record *ret);
	/* In bytes; `total` is 0 if unknown. */
	void (*progress)(const struct sm_record_reader *reader, uint64_t *done, uint64_t *total);
	void (*close)(struct sm_record_reader *reader);
};

static inline void sm_record_reader_close_at(struct sm_record_reader **reader)
{
	if (*reader)
		(*reader)->close(*reader);
}
