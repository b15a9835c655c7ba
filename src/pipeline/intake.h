/* Adding one input, of any kind, to a draft. */
#pragma once

#include "pipeline/open_input.h"
#include "pipeline/reading.h"

struct sm_error *sm_take_in(struct sm_draft *draft, struct sm_opened *input, enum sm_driver driver);
