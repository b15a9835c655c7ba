/* Choosing samples by the names of their frames. */
#pragma once

#include "profile/pattern.h"

struct sm_focus {
	struct sm_pattern wanted, unwanted;
};

/* Either pattern may be NULL. Free `ret` whether or not this succeeds. */
struct sm_error *sm_focus_init(const char *wanted, const char *unwanted, struct sm_focus *ret);
void sm_focus_free(struct sm_focus *focus);

/* Replaces a profile that is named but not sealed with one that has only the chosen samples. */
struct sm_error *sm_focus_apply(const struct sm_focus *focus, struct sm_profile **profile);
