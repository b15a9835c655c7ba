/*
 * One live recording, from the opening of its events to their closing:
 *
 *	taps -> rings -> pump (its own thread) -> merge -> a reader for each interval
 *	                   \-> held files                    \-> census -> the next reader
 */
#pragma once

#include "input/live/census.h"
#include "input/live/command.h"
#include "input/live/merge.h"
#include "input/live/twins.h"

struct sm_session {
	const struct sm_callbacks *callbacks;
	uint64_t interval; /* 0 for none */
	bool needs_census, may_ask_runtimes;
	struct sm_packer command_line; /* as the feature of a perf.data */

	struct sm_command command;
	struct sm_rings rings;
	struct sm_sampling sampling;
	struct sm_taps taps;
	struct sm_held_files held;
	struct sm_pump pump;
	struct sm_merge merge;
	struct sm_twins twins;
	struct sm_census census;
	struct sm_script script; /* what the next reader gives first */

	uint64_t start, deadline; /* samples from before the start are left out */
	uint64_t position;	  /* where the next interval begins */
	uint64_t lost;		  /* that the kernel has reported so far */
	bool is_done;
};

/* `ret` must not move. Free it whether or not this succeeds. */
struct sm_error *sm_session_start(const struct sm_recorder_opts *opts,
				  const struct sm_callbacks *callbacks, struct sm_session *ret);
void sm_session_free(struct sm_session *session);
