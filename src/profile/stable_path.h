/* Finding the same file in the runs of builds that were made, or installed, in different folders.
 */
#pragma once

#include "profile/profile.h"

/* All zeros is a new one. */
struct sm_stable_paths {
	struct sm_strings paths;
	struct sm_ids stands_for; /* by path: the first that was seen of the same file */
};

void sm_stable_paths_free(struct sm_stable_paths *self);

/*
 * Takes in the sources and binaries of one run. A new path is the same file as a known one that
 * this run lacks, if the two share an ending that no other such path has.
 */
struct sm_error *sm_stable_paths_add(struct sm_stable_paths *self,
				     const struct sm_profile *profile);

/* Any text that is no known path stands for itself. */
struct sm_text sm_stable_path(const struct sm_stable_paths *self, struct sm_text path);
