/*
 * Bytes to read: a file, a pipe or memory, with a gzip or zstd layer taken off.
 *
 * A seekable source can be read anywhere, by any thread. Any other is read forwards by one thread,
 * except that its first SM_SOURCE_HEAD bytes stay available, to tell its format by. Files are read
 * and never mapped: a mapped file counts as memory, and kills the process if it shrinks.
 */
#pragma once

#include "base/damage.h"

enum { SM_SOURCE_HEAD = 512 };

struct sm_source {
	char *name;
	bool seekable;
	bool cut;	  /* its compressed layer ended in mid-stream */
	uint64_t size;	  /* if seekable */
	int64_t modified; /* seconds since 1970, or 0 if it is no file */
	uint8_t head[SM_SOURCE_HEAD];
	size_t head_size;
	struct sm_damage damage; /* for its reader to note; a recording has its own */

	/* Where the bytes come from: one of these three. */
	const uint8_t *memory;
	int fd;
	struct sm_decompressor *decompressor;

	bool owns_fd;
	uint64_t fd_start;	      /* of a seekable descriptor */
	uint64_t position;	      /* of a stream */
	struct sm_source *compressed; /* feeds the decompressor */
};

struct sm_error *sm_source_open(const char *path, struct sm_source **ret);
struct sm_error *sm_source_open_fd(int fd, const char *name, struct sm_source **ret);
struct sm_error *sm_source_open_memory(const void *data, size_t size, const char *name,
				       struct sm_source **ret);

/* Another reader of a seekable source, which must outlive it. */
struct sm_error *sm_source_share(const struct sm_source *source, struct sm_source **ret);

/* An empty, nameless file in $TMPDIR, to fill with sm_source_append(). */
struct sm_error *sm_source_open_temporary(struct sm_source **ret);
struct sm_error *sm_source_append(struct sm_source *source, const void *data, size_t size);

/* Accepts NULL. */
void sm_source_close(struct sm_source *source);

static inline void sm_source_close_at(struct sm_source **source)
{
	sm_source_close(*source);
}

/* Gives fewer than `size` bytes only at the end. */
struct sm_error *sm_source_read(struct sm_source *source, uint64_t offset, void *buffer,
				size_t size, size_t *ret);

/* Makes a source seekable through a temporary file. Nothing but its head may have been read. */
struct sm_error *sm_source_spool(struct sm_source *source);

/* How much is behind a reader at `offset`, in the bytes that are stored. `total` may be 0. */
void sm_source_progress(const struct sm_source *source, uint64_t offset, uint64_t *done,
			uint64_t *total);
