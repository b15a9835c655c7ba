#pragma once

#include "profile/profile.h"

/*
 * Finishes a named profile: takes its totals, lists the samples of each part, and numbers the
 * locations by first use, dropping unused ones. Threads add locations in any order, but stacks are
 * added in a fixed one, so this makes the profile the same on every run.
 */
struct sm_error *sm_profile_seal(struct sm_profile *profile);
