/* The file that a running process has mapped, which is there even if its path is gone. */
#pragma once

#include "symbols/find/candidate.h"

struct sm_error *sm_finder_try_mapped(struct sm_finder *finder);
