/* /tmp/perf-PID.map, in which a JIT compiler lists its code as lines of "START SIZE name". */
#pragma once

#include "symbols/find/search.h"
#include "symbols/names/names.h"

/* Names locations that all belong to one anonymous file. */
struct sm_error *sm_name_from_perf_map(const struct sm_search *search, struct sm_names *names);
