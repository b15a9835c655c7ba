/* Names, inline frames and lines for offsets in a binary, without a recording or a profile. */
#ifndef STACKMILL_SYMBOLIZER_H
#define STACKMILL_SYMBOLIZER_H

#include <stackmill/convert.h>
#include <stackmill/walk.h>

/** It keeps each binary loaded until it is freed. Threads may share it. */
struct sm_symbolizer;

/**
 * Of `opts`, which may be NULL, it copies the callbacks, the threads, the cache, and what says
 * where symbols are. Callbacks run on the thread that asks.
 */
SM_API struct sm_error *sm_symbolizer_new(const struct sm_convert_opts *opts,
					  struct sm_symbolizer **ret);
/** Accepts NULL. */
SM_API void sm_symbolizer_free(struct sm_symbolizer *symbolizer);

enum sm_position_kind {
	SM_POSITION_OFFSET,  /**< in the file, as in struct sm_frame */
	SM_POSITION_ADDRESS, /**< as its symbols have it, and as addr2line takes it */
};

/** A program or library. It needs a path, a build id, or both. */
struct sm_binary_ref {
	size_t size;
	const char *path;
	const char *build_id; /**< in hex; a file that has another one is never used */
};

/**
 * Calls `visit` once for each position, in their order. `name` is the innermost frame, or NULL if
 * there is none, and lasts for that call. Return false for SM_ERROR_CANCELLED. For a caller's
 * frame, ask for a position inside the call. A binary that is not found gives a warning.
 */
SM_API struct sm_error *
sm_symbolize(struct sm_symbolizer *symbolizer, const struct sm_binary_ref *binary,
	     enum sm_position_kind kind, const uint64_t *positions, size_t count,
	     bool (*visit)(void *context, size_t index, const struct sm_frame_name *name),
	     void *context);

#endif
