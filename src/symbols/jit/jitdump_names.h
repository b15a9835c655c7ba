#pragma once

#include "symbols/find/binary.h"
#include "symbols/names/batch.h"

/* Names locations that all lie in one jitdump. */
struct sm_error *sm_name_from_jitdump(const struct sm_binaries *binaries,
				      struct sm_location_batch *batch);
