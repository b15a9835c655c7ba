/*
 * The clocks of a trace, and the way from each to trace time. A snapshot reads several clocks at
 * once, which links each pair of them; a time follows the shortest chain of links.
 */
#pragma once

#include "base/error.h"
#include "base/table.h"

enum sm_clock_id {
	SM_CLOCK_REALTIME = 1,
	SM_CLOCK_MONOTONIC = 3,
	SM_CLOCK_MONOTONIC_COARSE = 4,
	SM_CLOCK_BOOTTIME = 6,
};

/* A time as it was recorded. The snapshots that convert it may come later in the file. */
struct sm_stamp {
	int64_t time;
	uint32_t clock_plus_one; /* 0 for trace time */
};

struct sm_clock {
	struct sm_clock_key {
		uint32_t id, machine;
		uint32_t sequence; /* 0 unless the clock is private to one */
	} key;
	bool is_incremental;   /* its timestamps count from the one before */
	uint64_t unit, latest; /* nanoseconds */
	uint32_t hops, link;   /* to trace time, and the first of them */
};

struct sm_clock_link {
	struct sm_clock_pair {
		uint32_t from, to;
	} key;
	SM_VEC(struct sm_clock_offset {
		int64_t since;
		uint64_t offset;
	}) offsets;
};

/* All zeros is an empty set, whose trace time is BOOTTIME. */
struct sm_clocks {
	SM_TABLE(struct sm_clock) clocks;
	SM_TABLE(struct sm_clock_link) links;
	uint32_t trace_clock_id;
};

void sm_clocks_free(struct sm_clocks *clocks);

/* Finds or adds a clock. The pointer lasts until the next one is added. */
struct sm_error *sm_clocks_get(struct sm_clocks *clocks, struct sm_clock_key key,
			       struct sm_clock **ret);

/* Takes a timestamp in the clock's own unit. */
struct sm_stamp sm_clocks_stamp(struct sm_clocks *clocks, struct sm_clock *clock,
				uint64_t timestamp);

struct sm_error *sm_clocks_add_snapshot(struct sm_clocks *clocks, const struct sm_stamp *readings,
					size_t count);

/* Call it after the last snapshot. Until then, a conversion is only an estimate. */
void sm_clocks_settle(struct sm_clocks *clocks);

/* False if no snapshots lead from the stamp's clock to trace time. */
bool sm_clocks_convert(const struct sm_clocks *clocks, struct sm_stamp stamp, int64_t *ret);

/* From trace time to nanoseconds since 1970, or to 0 if no snapshot tells. */
uint64_t sm_clocks_wall_time(const struct sm_clocks *clocks, int64_t time);
