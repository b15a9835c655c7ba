/*
 * A profile's memory of inputs that were not whole. It is kept twice: as statistics, and as a
 * comment for each input, because comments are all that a pprof file can carry.
 */
#pragma once

#include "base/damage.h"
#include "profile/profile.h"

/* What follows each is "NAME: " and the details. */
#define SM_CUT_COMMENT "cut-input:"
#define SM_DAMAGE_COMMENT "damaged-input:"

struct sm_error *sm_profile_add_damage(struct sm_profile *profile, const struct sm_damage *damage,
				       const char *name);

/* For a comment of the stored profile `name`: counts and reports it, if it is one of those. */
struct sm_error *sm_profile_inherit_damage(struct sm_profile *profile, const char *comment,
					   const char *name, bool strict,
					   const struct sm_callbacks *callbacks);
