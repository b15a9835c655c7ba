#pragma once

#include "symbols/android/recorded_names.h"

/*
 * Applies sm_art_simplify() to the stacks of a named profile that come from simpleperf, replacing
 * the profile if any changes.
 */
struct sm_error *sm_simplify_art_stacks(const struct sm_recorded_names *recorded, bool show_art,
					struct sm_profile **profile);
