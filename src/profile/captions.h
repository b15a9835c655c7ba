/* What a viewer calls a sealed profile, and its binaries. */
#pragma once

#include "profile/profile.h"

/* `given` if that is not NULL, else the name of the program or the app. */
struct sm_error *sm_choose_title(const struct sm_profile *profile, const char *given,
				 const char **ret);

/* A file's path. The kernel's is without the symbol that perf appends to it. */
const char *sm_binary_caption(const struct sm_profile *profile, uint32_t file);
