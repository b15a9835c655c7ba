/* Copying some samples of a named profile, with all that they refer to, into a new one. */
#pragma once

#include "profile/profile.h"

/* The copy is not sealed. It keeps the parts, so `profile` must not be sealed either. */
struct sm_error *sm_profile_extract(const struct sm_profile *profile, const struct sm_ids *samples,
				    struct sm_profile **ret);
