/* What Android's `simpleperf report-sample` does: every sample, with its named frames. */
#ifndef STACKMILL_REPORT_H
#define STACKMILL_REPORT_H

#include <stackmill/convert.h>

/** Lists of strings end with NULL. Patterns are Perl-compatible, and match anywhere in a name. */
struct sm_report_opts {
	size_t size;
	const struct sm_callbacks *callbacks;

	bool protobuf; /**< the stream that Android Studio opens, and not text */
	bool show_callchain, show_art_frames, show_execution_type;
	bool remove_unknown_kernel_symbols;
	bool remove_synthesized_frames; /**< those that a mapping file says R8 made up */
	/** Drop runs of at most this many samples of a thread whose stacks miss their root. */
	uint32_t remove_gaps;

	const char *const *symdirs;
	const char *const *proguard_mappings;

	/* A sample is kept if it passes every filter. */
	struct sm_id_set cpus, include_pids, exclude_pids, include_tids, exclude_tids;
	const char *const *include_process_names, *const *exclude_process_names;
	const char *const *include_thread_names, *const *exclude_thread_names;
	const char *filter_file; /**< of time ranges */

	bool strict;	 /**< fail on a recording that is damaged or cut */
	char padding[7]; /**< never read: a later field must not lie where a caller left garbage */
};

/** Both write to `path` as sm_profile_write() does or, if that is NULL, to `fd`. */
SM_API struct sm_error *sm_report_samples(const struct sm_input *recording, const char *path,
					  int fd, const struct sm_report_opts *opts);

/** Checks a protobuf report, and writes it as text. Only the callbacks of `opts` are used. */
SM_API struct sm_error *sm_report_dump(const struct sm_input *report, const char *path, int fd,
				       const struct sm_report_opts *opts);

#endif
