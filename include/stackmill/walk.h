/* Going through a profile. The library makes these structs, and later versions add to their ends.
 */
#ifndef STACKMILL_WALK_H
#define STACKMILL_WALK_H

#include <stackmill/profile.h>

enum sm_frame_kind {
	SM_FRAME_IN_FILE,
	SM_FRAME_UNMAPPED,  /**< an address in no mapping */
	SM_FRAME_LOST,	    /**< stands for the stack of a lost sample */
	SM_FRAME_TRUNCATED, /**< stands for the frames missing at a stack's root */
};

/** Strings hold the input's own bytes, which need not be UTF-8, and are empty if unknown. */
struct sm_frame_name {
	const char *function, *system_name, *source_file;
	uint32_t line;
	const struct sm_frame_name *inlined_into; /**< NULL for the function that was called */
};

struct sm_frame {
	enum sm_frame_kind kind;
	const char *path, *build_id;
	uint64_t offset; /**< in the file, or an address if there is none; a caller's is in its call
			  */
	const struct sm_frame_name *name; /**< the innermost; NULL if it has none */
};

struct sm_value_type {
	size_t size;		 /**< the caller sets it */
	const char *name, *unit; /**< as in pprof; they live as long as the profile */
};

struct sm_walk_label {
	const char *key, *unit;
	const char *text; /**< NULL for a number */
	int64_t number;
};

/** The sum of all samples that have one stack, thread name and set of labels. */
struct sm_walk_sample {
	const struct sm_frame *const *frames; /**< leaf first */
	size_t frame_count;
	const int64_t *values; /**< one for each type */
	const struct sm_walk_label *const *labels;
	size_t label_count;
	const char *thread_name;
};

SM_API size_t sm_profile_type_count(const struct sm_profile *profile);
SM_API struct sm_error *sm_profile_type(const struct sm_profile *profile, size_t index,
					struct sm_value_type *ret);

/** A sample lasts for its call, and frames for the walk. Return false for SM_ERROR_CANCELLED. */
SM_API struct sm_error *
sm_profile_walk(const struct sm_profile *profile,
		bool (*visit)(void *context, const struct sm_walk_sample *sample), void *context);

/** One recorded sample of one event, or the sum of those of a stack that have no time. */
struct sm_walk_timed {
	const struct sm_walk_sample
		*sum; /**< its stack and labels; the values are of all like it */
	const char *event;
	uint64_t count, weight; /**< the weight is in the unit that sm_profile_type() gives */
	bool has_time;
	int64_t time;		/**< nanoseconds on the recording's clock */
	uint32_t pid, tid, cpu; /**< or UINT32_MAX */
	const char *thread_name, *process_name;
};

/**
 * Goes through the samples in time order, and then those without a time, such as the lost ones, so
 * that all add up to the profile's values. Only a profile converted with `timeline` has times.
 */
SM_API struct sm_error *sm_profile_walk_timed(const struct sm_profile *profile,
					      bool (*visit)(void *context,
							    const struct sm_walk_timed *sample),
					      void *context);

#endif
