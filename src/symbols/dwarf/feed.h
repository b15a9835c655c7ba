/*
 * Hands a file's units to threads, in batches. Inflating cannot be shared, so the threads take
 * turns at it: each inflates a batch into its own buffer, and reads it while the next one inflates.
 */
#pragma once

#include "symbols/dwarf/file.h"
#include <pthread.h>

struct sm_unit_feed {
	const struct sm_dwarf *dwarf;
	size_t batch_size;
	size_t batch_count; /* at most; the last ones may be empty */

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t turn_ended;
	size_t turn;
	uint64_t position;
	struct sm_section_stream stream; /* if the file streams its units */
};

/* Close `ret` whether or not this succeeds. */
struct sm_error *sm_unit_feed_open(const struct sm_dwarf *dwarf, struct sm_unit_feed *ret);
void sm_unit_feed_close(struct sm_unit_feed *feed);

/*
 * Gives whole units, which may lie in `buffer`; or all that is left, if a length is wrong. It waits
 * until all earlier batches were taken.
 */
struct sm_error *sm_unit_feed_take(struct sm_unit_feed *feed, size_t batch, struct sm_bytes *buffer,
				   struct sm_cursor *ret);

/* Lets the memory of a batch go. */
void sm_unit_feed_release(const struct sm_unit_feed *feed, struct sm_cursor batch);
