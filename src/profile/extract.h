/* Copying some samples of a named profile, with all that they refer to, into a new one. */
#pragma once

#include "profile/profile.h"

/* Replaces a profile that is not sealed. Files of one path and build id become one. */
struct sm_error *sm_profile_keep(struct sm_profile **profile, const struct sm_ids *samples);
