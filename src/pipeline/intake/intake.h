/* Adding one input, of any kind, to a draft. */
#pragma once

#include "pipeline/intake/open.h"
#include "pipeline/perf/reading.h"

/* A draft takes one input. The warnings that come of it are also kept in its profile. */
struct sm_error *sm_take_in_input(struct sm_draft *draft, const struct sm_input *input,
				  enum sm_driver driver);

/* For an input that is open already. */
struct sm_error *sm_take_in(struct sm_draft *draft, struct sm_opened *input, enum sm_driver driver);
