/*
 * Programs that want their code on huge pages copy it to anonymous memory and move that over the
 * original. The copy has lost its name, but its neighbours tell which part of which file it is.
 */
#pragma once

#include "process/space.h"
#include "profile/profile.h"

/* A mapping that is about to be added. */
struct sm_placement {
	uint32_t file;
	uint64_t start, length, offset;
	uint32_t protection;
};

/*
 * Gives a copy the file of the mapping before it, or stretches a file's mapping back over the
 * copies before it. A `preexisting` mapping was made before the recording began.
 */
void sm_recover_huge_text(const struct sm_profile *profile, struct sm_space space, bool preexisting,
			  struct sm_placement *placement);
