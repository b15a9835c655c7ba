/* Streaming zstd, for files, perf's compressed records and a trace's blocks alike. */
#pragma once

#include "base/error.h"
#include <zstd.h>

/* All zeros is a new one. */
struct sm_zstd {
	ZSTD_DStream *stream;
	bool allows_long_window; /* of `zstd --long=31`; else libzstd refuses more than 128 MB */
	bool is_mid_frame, is_mid_block;
	uint64_t consumed, produced;
};

/* Decompresses some of `in`. `what` names it for errors, as in "this compressed record". */
struct sm_error *sm_zstd_step(struct sm_zstd *zstd, ZSTD_inBuffer *in, ZSTD_outBuffer *out,
			      const char *file, uint64_t offset, const char *what);

/* The same, but damage is no error: `fault` names it, and is otherwise NULL. */
struct sm_error *sm_zstd_try(struct sm_zstd *zstd, ZSTD_inBuffer *in, ZSTD_outBuffer *out,
			     const char *file, uint64_t offset, const char **fault);

/* Gives up on the current frame. */
void sm_zstd_restart(struct sm_zstd *zstd);

void sm_zstd_free(struct sm_zstd *zstd);
