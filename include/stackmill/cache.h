/*
 * The folder in which indexes of large binaries are kept, so that their DWARF is read only once.
 * No result depends on it, and any number of threads and processes may use one at the same time.
 */
#ifndef STACKMILL_CACHE_H
#define STACKMILL_CACHE_H

#include <stackmill/convert.h>

#define SM_DEFAULT_CACHE_SIZE (UINT64_C(2) << 30)

/**
 * Writes $XDG_CACHE_HOME/stackmill, or else ~/.cache/stackmill, to `buffer`. Returns that, or NULL
 * if the user has no such folder or its path does not fit.
 */
SM_API const char *sm_cache_default_dir(char *buffer, size_t size);

/** Valid during the call that gets it. Later releases may add members at the end. */
struct sm_cache_item {
	const char *build_id;
	const char *source; /**< the file that was indexed, as printable text; empty if unknown */
	uint64_t bytes;
	int64_t last_used; /**< seconds since 1970 */
};

/** Calls `visit` for each index, the most recently used first. */
SM_API struct sm_error *
sm_cache_list(const char *dir, void (*visit)(void *context, const struct sm_cache_item *item),
	      void *context);

/** Removes every index, and no other file. */
SM_API struct sm_error *sm_cache_clear(const char *dir);

enum sm_cache_outcome {
	SM_CACHE_ADDED,
	SM_CACHE_PRESENT,
	SM_CACHE_TOO_SMALL, /**< to need an index */
	SM_CACHE_NO_BUILD_ID,
	SM_CACHE_NO_DWARF, /**< was found for it */
};

/**
 * Puts the index of a binary, or of a debug file, into `opts->cache_dir`. Its DWARF is searched for
 * as sm_convert() would.
 */
SM_API struct sm_error *sm_cache_fill(const char *path, const struct sm_convert_opts *opts,
				      enum sm_cache_outcome *ret);

#endif
