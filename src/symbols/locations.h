/* Naming every location of a profile, each source of symbols once and on a thread of its own. */
#pragma once

#include "symbols/android/recorded_names.h"
#include "symbols/find/binary.h"

/* A location that has no name, or all with SM_SYMBOLS_NONE, gets its file and offset instead. */
struct sm_error *sm_name_locations(struct sm_profile *profile, struct sm_binaries *binaries,
				   const struct sm_recorded_names *recorded,
				   const struct sm_convert_opts *opts);
