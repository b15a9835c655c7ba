#pragma once

#include "symbols/find/binary.h"
#include "symbols/names/batch.h"

/* Names locations that all belong to one binary, and closes it. */
struct sm_error *sm_name_from_binary(const struct sm_binaries *binaries,
				     struct sm_location_batch *batch);
