/*
 * Writing a large output as numbered chunks, which threads encode and compress side by side.
 * Compressed chunks form a single gzip member, which every reader accepts.
 */
#pragma once

#include "base/sink.h"
#include "base/vec.h"

struct sm_chunks {
	size_t count;
	void *context;
	/* Appends chunk `index` to the empty `out`. Runs on any thread. */
	struct sm_error *(*encode)(const void *context, size_t index, struct sm_bytes *out);
	bool gzip;
	unsigned threads;
	const struct sm_callbacks *callbacks;
};

struct sm_error *sm_write_chunks(struct sm_sink *sink, const struct sm_chunks *chunks);
