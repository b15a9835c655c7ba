/*
 * The one sequential pass over a reader. It cuts the records into blocks, and works out up to
 * which time it has seen all of them.
 *
 * perf empties each CPU's buffer in turn, and ends each such round with FINISHED_ROUND. After one,
 * no record can be older than the latest of the round before. A recording without rounds is only
 * known at its end. That costs little: a block of a plain file is just an offset, and other blocks
 * go to a temporary file once they take too much memory.
 */
#pragma once

#include "record/block.h"
#include "record/joiner.h"

/* A copy of a record for which sm_record_is_change() holds. */
struct sm_change {
	struct sm_instant when;
	struct sm_record record;
};

struct sm_changes {
	SM_VEC_FIELDS(struct sm_change);
};

struct sm_scanner {
	struct sm_record_reader *reader;
	const struct sm_callbacks *callbacks;
	struct sm_joiner *joiner; /* optional; to be set before the first step */
	bool strict;		  /* likewise: damage ends the pass */

	/* Results, which the caller takes from between steps. */
	SM_VEC(struct sm_block) blocks; /* in file order */
	struct sm_changes changes;	/* a heap; see sm_scanner_take_change() */
	uint64_t floor;			/* every record before this time has been scanned */
	uint64_t first_sample_time;	/* UINT64_MAX before there is one */
	uint64_t trace_bytes;		/* of hardware traces, which are not decoded */
	bool done;

	bool drops_changes;
	struct sm_block open; /* being filled; its size is 0 between blocks */
	uint64_t ordinal;
	uint64_t latest_time, latest_of_last_round, next_floor;
	size_t held_bytes;
	SM_VEC(uint8_t *) spare; /* buffers of released blocks */
	struct sm_source *spill;
};

/* A caller that meets the changes in the blocks can turn the heap off at any time. */
struct sm_scanner sm_scanner_new(struct sm_record_reader *reader,
				 const struct sm_callbacks *callbacks);
void sm_scanner_drop_changes(struct sm_scanner *scanner);
void sm_scanner_free(struct sm_scanner *scanner);

/* Reads some megabytes more, and reports progress. Only the calling thread may do this. */
struct sm_error *sm_scanner_step(struct sm_scanner *scanner);

/* Reports progress alone, which gives the caller a chance to cancel. */
struct sm_error *sm_scanner_progress(const struct sm_scanner *scanner);

/* Whether every record that can come before one of `time` has been scanned. */
static inline bool sm_scanner_has_seen(const struct sm_scanner *scanner, uint64_t time)
{
	return scanner->done || time <= scanner->floor;
}

/* Gives the earliest change if it is no later than `time`. Free its record's `data`. */
bool sm_scanner_take_change(struct sm_scanner *scanner, uint64_t time, struct sm_change *ret);

/* To call for each block that was taken out of `blocks`. */
void sm_scanner_release(struct sm_scanner *scanner, struct sm_block *block);
