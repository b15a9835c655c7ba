/*
 * The thread that empties the kernel's buffers, and holds files as they are mapped. It does nothing
 * that takes long, so no sample is lost while tables are loaded or a profile is written.
 */
#pragma once

#include "input/live/taps.h"
#include "symbols/find/held.h"
#include <poll.h>

/* What the buffers held. The records of each buffer are in order; together they are not. */
struct sm_round {
	struct sm_round *next;
	struct sm_bytes records;
	uint64_t time;	  /* before the buffers were last looked at */
	uint64_t dropped; /* samples, because the reader was too far behind */
	bool is_last;
	uint64_t lost_in_all; /* of the last: by the kernel's own count */
	size_t references;    /* for the reader */
};

struct sm_pump {
	/* Set these first, and leave the rest zero. */
	struct sm_rings *rings;
	const struct sm_taps *taps;
	struct sm_held_files *held;

	SM_VEC(struct pollfd) waits; /* the timer, then processes, then rings */
	size_t process_count;
	pthread_t thread;
	bool is_running;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t has_news;
	struct sm_round *oldest, *newest, *spare;
	size_t waiting_bytes;
	struct sm_error *failure;
};

/* It ends when all of `pids` have, if there are any. Free it whether or not this succeeds. */
struct sm_error *sm_pump_start(struct sm_pump *pump, const struct sm_ids *pids);
void sm_pump_free(struct sm_pump *pump);

/* Safe in a signal handler. */
void sm_pump_stop_after(const struct sm_pump *pump, uint64_t nanoseconds);

/* Waits for the next round, which takes a twentieth of a second at most. */
struct sm_error *sm_pump_take(struct sm_pump *pump, struct sm_round **ret);
void sm_pump_give_back(struct sm_pump *pump, struct sm_round *round);
