/*
 * Cutting the data of one file into records, with compressed ones unpacked in their place, and
 * damage stepped over. Damage seldom starts where a record does, so a record is given only once
 * the start of the next one has been seen.
 */
#pragma once

#include "base/vec.h"
#include "input/perf/compressed.h"
#include "input/perf/header.h"

struct sm_framer {
	struct sm_source *source;
	struct sm_perf_layout layout;
	struct sm_damage *damage;
	struct sm_shapes shapes;
	bool cut;	    /* the data ended inside a record */
	bool awaits_events; /* in pipe mode, until a record has followed the last of them */

	struct sm_window stored; /* bytes of the file, from `offset` on */
	uint64_t offset;
	bool drained; /* the window reaches the end of the data */
	struct sm_compressed compressed;

	struct sm_bytes tracing_data; /* of pipe mode, for the caller to take */
	uint8_t tracing_record[16];   /* which came before that, and has left the window */
};

/* `framer` is zeroed or was used before, and must not move. The others are borrowed. */
struct sm_error *sm_framer_start(struct sm_framer *framer, struct sm_source *source,
				 struct sm_perf_layout layout, struct sm_recording *recording);
void sm_framer_free(struct sm_framer *framer);

/* As sm_record_reader's `next`. */
struct sm_error *sm_framer_next(struct sm_framer *framer, struct sm_source **home,
				struct sm_record *ret);
