/* Telling the library's caller how things go. Only the calling thread may do so. */
#pragma once

#include "base/source.h"

/* Fails only without memory: a warning is never dropped in silence. */
SM_MUST_USE SM_PRINTF(2, 3) struct sm_error *sm_warn(const struct sm_callbacks *callbacks,
						     const char *format, ...);

/* Fails when the caller cancels. */
SM_MUST_USE struct sm_error *sm_progress(const struct sm_callbacks *callbacks, enum sm_stage stage,
					 uint64_t done, uint64_t total);

/* The same for a reader that is at `offset` in a source. */
SM_MUST_USE struct sm_error *sm_reading_progress(const struct sm_callbacks *callbacks,
						 const struct sm_source *source, uint64_t offset);
