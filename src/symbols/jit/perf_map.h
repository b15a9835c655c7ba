/* /tmp/perf-PID.map, in which a JIT compiler lists its code as lines of "START SIZE name". */
#pragma once

#include "symbols/find/binary.h"
#include "symbols/names/batch.h"

/* Names locations that all belong to one anonymous file. Remapping may have named it already. */
struct sm_error *sm_name_from_perf_map(const struct sm_binaries *binaries,
				       struct sm_location_batch *batch);
