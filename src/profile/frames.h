/* Locations in the form that the public API gives them. Each is made once. */
#pragma once

#include "profile/profile.h"
#include <stackmill/walk.h>

/* All zeros is a new one. */
struct sm_frames {
	SM_VEC(const struct sm_frame *) by_location;
	SM_VEC(const struct sm_frame *) stack; /* for the owner's use */
	struct sm_arena arena;
};

void sm_frames_free(struct sm_frames *frames);

/* Always give the same profile, which must outlive the frames. */
struct sm_error *sm_frames_get(struct sm_frames *frames, const struct sm_profile *profile,
			       uint32_t location, const struct sm_frame **ret);
