/*
 * A bundle that keeps the files which it is told of. Each is compressed into a temporary file at
 * once, so it is the very one that gave the names, whatever becomes of it afterwards.
 */
#pragma once

#include "base/arena.h"
#include "base/bundle.h"
#include "base/zstd.h"
#include <pthread.h>

struct sm_gathered_file {
	const char *path;
	uint64_t size;
	int64_t modified;
	bool is_cut;
	uint64_t stored_at, stored_size;
};

struct sm_gathered_answer {
	struct sm_need need;
	size_t file;
	size_t ordinal;
};

struct sm_gatherer {
	struct sm_bundle bundle;
	pthread_mutex_t lock; /* guards the rest, while the bundle is in use */
	struct sm_source *store;
	ZSTD_CCtx *compressor;
	SM_VEC(struct sm_gathered_file) recording, files;
	SM_VEC(struct sm_gathered_answer) answers; /* one may be there many times */
	struct sm_arena arena;
	struct sm_error *failure; /* the first in keeping a file */
};

/* `ret` is set, to release, whether or not this succeeds. */
struct sm_error *sm_gatherer_new(unsigned threads, struct sm_gatherer **ret);

static inline void sm_gatherer_release_at(struct sm_gatherer **gatherer)
{
	sm_bundle_release(*gatherer ? &(*gatherer)->bundle : NULL);
}

/* Adds a file of the recording. No other thread may be using the bundle. */
struct sm_error *sm_gather_recording(struct sm_gatherer *gatherer, struct sm_source *source,
				     const struct sm_callbacks *callbacks);
