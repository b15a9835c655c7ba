#pragma once

#include "pipeline/perf/reading.h"

/* sm_convert() with a choice of driver, so that tests can hold one against the other. */
struct sm_error *sm_convert_with(enum sm_driver driver, const struct sm_input *inputs, size_t count,
				 const struct sm_convert_opts *opts, struct sm_profile **ret);
