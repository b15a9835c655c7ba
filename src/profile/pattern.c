#include "profile/pattern.h"

#include <errno.h>

struct sm_error *sm_pattern_init(const char *text, struct sm_pattern *ret)
{
	int status = text ? regcomp(&ret->regex, text, REG_EXTENDED | REG_NOSUB) : 0;
	ret->is_set = text && status == 0;
	if (status == 0)
		return NULL;
	SM_TRY_ALLOC(status != REG_ESPACE);
	char reason[128];
	regerror(status, &ret->regex, reason, sizeof(reason));
	return sm_error_usage("'%s' is not a regular expression: %s", text, reason);
}

void sm_pattern_free(struct sm_pattern *pattern)
{
	if (pattern->is_set)
		regfree(&pattern->regex);
}

struct sm_error *sm_pattern_match(const struct sm_pattern *pattern, const char *name, bool *ret)
{
	errno = 0;
	*ret = pattern->is_set && regexec(&pattern->regex, name, 0, NULL, 0) == 0;
	/* glibc reports a lack of memory as "no match". */
	SM_TRY_ALLOC(errno != ENOMEM);
	return NULL;
}

struct sm_error *sm_pattern_match_functions(const struct sm_pattern *pattern,
					    const struct sm_profile *profile, bool **ret)
{
	SM_TRY_ALLOC(*ret = sm_new_array(profile->functions.count, sizeof(**ret)));
	for (size_t id = 0; id < profile->functions.count; id++)
		SM_TRY(sm_pattern_match(
			pattern, sm_string_of(profile, profile->functions.items[id].key.name),
			&(*ret)[id]));
	return NULL;
}
