/* From a recording to one file that has its names on any machine. */
#ifndef STACKMILL_ARCHIVE_H
#define STACKMILL_ARCHIVE_H

#include <stackmill/convert.h>

struct sm_archive_opts {
	size_t size;
	/**
	 * The callbacks, the threads, `strict`, and where binaries and symbols are. With
	 * SM_SYMBOLS_FUNCTIONS, what would only add lines is left out. The whole recording is
	 * packed, so filters and the other options do not apply. May be NULL.
	 */
	const struct sm_convert_opts *reading;
};

/** Of what was written. */
struct sm_archive_counts {
	size_t size;		 /**< the caller sets it */
	uint64_t side_files;	 /**< binaries, debug files, JIT maps and the like */
	uint64_t unpacked_bytes; /**< of those and the recording */
	uint64_t bytes;
};

/**
 * Packs a recording with the files that its samples need: to `path` as sm_profile_write() does or,
 * if that is NULL, to `fd`. What cannot be found is warned of, as by sm_convert(). The result is an
 * input to every function that takes a recording. `opts` and `ret` may be NULL.
 */
SM_API struct sm_error *sm_archive(const struct sm_input *recording, const char *path, int fd,
				   const struct sm_archive_opts *opts,
				   struct sm_archive_counts *ret);

#endif
