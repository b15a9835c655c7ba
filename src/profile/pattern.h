/* A user's regular expression, for the names of functions. */
#pragma once

#include "profile/profile.h"
#include <regex.h>

/* All zeros is one that was not given, and matches nothing. */
struct sm_pattern {
	regex_t regex;
	bool is_set;
};

/* `text` is POSIX extended, or NULL. */
struct sm_error *sm_pattern_init(const char *text, struct sm_pattern *ret);
void sm_pattern_free(struct sm_pattern *pattern);

struct sm_error *sm_pattern_match(const struct sm_pattern *pattern, const char *name, bool *ret);

/* Gives an answer for each of the profile's functions. Free `ret` whether or not this succeeds. */
struct sm_error *sm_pattern_match_functions(const struct sm_pattern *pattern,
					    const struct sm_profile *profile, bool **ret);
