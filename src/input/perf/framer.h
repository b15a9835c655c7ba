/* Cutting the data of one file into records, with compressed ones unpacked in their place. */
#pragma once

#include "base/vec.h"
#include "base/zstd.h"
#include "input/perf/header.h"

struct sm_window {
	uint8_t *data;
	size_t position, end, size;
};

struct sm_framer {
	struct sm_source *source;
	struct sm_perf_layout layout;
	bool swap;
	bool cut; /* the data ended inside a record */

	struct sm_window stored; /* bytes of the file, from `offset` on */
	uint64_t offset;

	/* One zstd stream runs through all compressed records, and inner records straddle them. */
	struct sm_zstd zstd;
	ZSTD_inBuffer packed; /* what is left of the latest, inside `stored` */
	uint64_t packed_offset;
	bool unpacking;
	struct sm_window unpacked;

	struct sm_bytes tracing_data; /* of pipe mode, for the caller to take */
	uint8_t tracing_record[16];   /* which came before that, and has left the window */
};

/* `framer` is zeroed or was used before. `source` is borrowed. */
struct sm_error *sm_framer_start(struct sm_framer *framer, struct sm_source *source,
				 struct sm_perf_layout layout, bool swap);
void sm_framer_free(struct sm_framer *framer);

/* As sm_record_reader's `next`. */
struct sm_error *sm_framer_next(struct sm_framer *framer, struct sm_source **home,
				struct sm_record *ret);
