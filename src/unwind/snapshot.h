/* From a perf sample to the state of its thread. */
#pragma once

#include "record/sample.h"
#include "unwind/unwinder.h"

/* A kernel runs the 32-bit and the 64-bit programs of its family, and numbers registers its way. */
enum sm_family {
	SM_FAMILY_UNKNOWN, /* the recording does not say */
	SM_FAMILY_X86,
	SM_FAMILY_ARM,
	SM_FAMILY_OTHER,
};

/* `name` is as `uname -m` gives it, or NULL. */
enum sm_family sm_family_named(const char *name);

/*
 * For a sample with user registers. The snapshot points into it, and may lack any register. Its
 * `arch` is NULL for a processor that we do not know.
 */
struct sm_error *sm_snapshot_of(const struct sm_unwind_tables *tables, enum sm_family family,
				const struct sm_perf_sample *sample, struct sm_space space,
				struct sm_snapshot *ret);
