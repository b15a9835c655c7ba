/* From a recording to a smaller one, or one that can be shared. */
#ifndef STACKMILL_REWRITE_H
#define STACKMILL_REWRITE_H

#include <stackmill/convert.h>

enum sm_recording_format {
	SM_RECORDING_PERF,
	SM_RECORDING_PERF_PROTO, /**< quipper's PerfDataProto; implies `unwind` */
};

struct sm_rewrite_opts {
	size_t size;
	/** The callbacks, the filters, and where binaries are. May be NULL. */
	const struct sm_convert_opts *reading;
	enum sm_recording_format format;
	bool remap;	     /**< hide every real address; implies `unwind` */
	bool unwind;	     /**< turn registers and stack copies into call chains */
	bool discard_unused; /**< drop the mappings that no sample touches */
	/** Fail, with SM_ERROR_MISMATCH, if a lower percentage of samples is in a mapping. */
	double min_mapped;
};

/** Of what was written. */
struct sm_rewrite_counts {
	size_t size; /**< the caller sets it */
	bool remapped;
	uint64_t records, samples, mmaps, comms, forks, exits;
	uint64_t mapped_samples; /**< whose own address is in a mapping */
};

/**
 * Writes the records in time order: to `path` as sm_profile_write() does or, if that is NULL, to
 * `fd`. `opts` and `ret` may be NULL.
 */
SM_API struct sm_error *sm_rewrite(const struct sm_input *recording, const char *path, int fd,
				   const struct sm_rewrite_opts *opts,
				   struct sm_rewrite_counts *ret);

#endif
