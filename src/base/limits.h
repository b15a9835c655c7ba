/* What no input may exceed. All are far above what recorders write; docs/limits.md lists them. */
#pragma once

#include "base/error.h"
#include <inttypes.h>

enum {
	SM_DEEPEST_STACK = 1 << 18,
	SM_DEEPEST_INLINING = 1 << 10,
	SM_LONGEST_NAME = 16 << 20,
	SM_LONGEST_LINE = 64 << 20,
	SM_LARGEST_RECORD = 256 << 20,	/* or packet, or protobuf field */
	SM_LARGEST_SIDE_FILE = 1 << 30, /* once decompressed */
	SM_LARGEST_EXPANSION = 10000,
};

/* `what` names the amount, as in "the number of frames in this stack". */
static inline struct sm_error *sm_check_limit(const char *file, uint64_t offset, const char *what,
					      uint64_t amount, uint64_t limit)
{
	return sm_likely(amount <= limit)
		       ? NULL
		       : sm_error_bad_data(file, offset, "%s is above the limit of %" PRIu64, what,
					   limit);
}

static inline struct sm_error *sm_check_depth(const char *file, uint64_t offset, size_t depth)
{
	return sm_check_limit(file, offset, "the number of frames in a stack", depth,
			      SM_DEEPEST_STACK);
}

static inline struct sm_error *sm_check_inlining(const char *file, uint64_t offset, size_t depth)
{
	return sm_check_limit(file, offset, "the number of inline frames at an address", depth,
			      SM_DEEPEST_INLINING);
}

static inline struct sm_error *sm_check_name(const char *file, uint64_t offset, size_t length)
{
	return sm_check_limit(file, offset, "the length of a name", length, SM_LONGEST_NAME);
}
