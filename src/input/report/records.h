/* Reading and checking the stream that `report-sample --protobuf` writes, also in its 2016 form. */
#pragma once

#include "base/buffered.h"
#include "base/table.h"
#include "base/unpack.h"
#include "record/report.pb-c.h"

/* The highest symbol id that samples use in a file. Files come last, so it is checked at
 * the end. */
struct sm_report_use {
	uint32_t key;
	int64_t symbol;
	uint64_t record, offset;
};

struct sm_report_records {
	struct sm_buffered input;
	bool has_magic, has_ended;
	struct sm_damage
		*damage;	/* where to note a fault and go on; without it, each is an error */
	uint64_t number;	/* of the next record, from 1 */
	uint64_t record_offset; /* of the latest */
	uint64_t files_met;
	struct sm_ids symbol_counts; /* by file */
	SM_TABLE(struct sm_report_use) uses;
	struct sm_unpacker unpacker;
};

bool sm_report_recognizes(const struct sm_source *source);

/* `source` is borrowed. Free `ret` whether or not this succeeds. */
struct sm_error *sm_report_records_start(struct sm_source *source, struct sm_report_records *ret);
void sm_report_records_free(struct sm_report_records *records);

/* Gives a record that lasts until the next call, or NULL after the last. */
struct sm_error *sm_report_records_next(struct sm_report_records *records,
					const Sm__Report__Record **ret);
