/* What an extracted part keeps of the whole profile's description. */
#pragma once

#include "profile/profile.h"

/* Gives `copy`, which has the part's samples, its time span and only its own columns. */
struct sm_error *sm_part_narrow(const struct sm_part *part, struct sm_profile *copy);
