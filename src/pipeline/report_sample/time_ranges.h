/* simpleperf's --filter-file: ranges of time for the whole recording, for processes and for
 * threads. */
#pragma once

#include "base/table.h"
#include "record/sample.h"

enum sm_range_scope { SM_RANGE_GLOBAL, SM_RANGE_PROCESS, SM_RANGE_THREAD, SM_RANGE_SCOPES };

struct sm_time_range {
	uint64_t begin, end;
};

struct sm_ranges_of_id {
	uint64_t key;
	SM_VEC(struct sm_time_range) ranges;
	bool is_open;
	uint64_t begin;
};

/* All zeros lets everything pass. */
struct sm_time_ranges {
	SM_TABLE(struct sm_ranges_of_id) scopes[SM_RANGE_SCOPES];
};

/* `clock` is the recording's, which the file's must equal. */
struct sm_error *sm_time_ranges_load(struct sm_time_ranges *ranges, const char *path,
				     const char *clock);
void sm_time_ranges_free(struct sm_time_ranges *ranges);

bool sm_time_ranges_contain(const struct sm_time_ranges *ranges, const struct sm_sample_id *id);
