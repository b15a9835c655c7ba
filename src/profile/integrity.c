#include "profile/integrity.h"

#include "base/callbacks.h"
#include "base/text.h"

struct sm_error *sm_profile_add_damage(struct sm_profile *profile, const struct sm_damage *damage,
				       const char *name)
{
	const struct sm_cut *cut = &damage->cut;
	sm_string comment;
	if (cut->cause) {
		SM_TRY(sm_intern_format(profile, &comment, SM_CUT_COMMENT "%s: %s", cut->file,
					cut->cause));
		SM_TRY(sm_profile_add_comment(profile, comment));
		profile->stats[SM_STAT_CUT_INPUTS]++;
	}
	if (!sm_is_damaged(damage))
		return NULL;
	SM_AUTO_FREE char *details = sm_describe_holes(damage, name);
	SM_TRY_ALLOC(details);
	SM_TRY(sm_intern_format(profile, &comment, SM_DAMAGE_COMMENT "%s: %s", name, details));
	profile->stats[SM_STAT_DAMAGED_INPUTS]++;
	profile->stats[SM_STAT_SKIPPED_BYTES] += damage->skipped_bytes;
	return sm_profile_add_comment(profile, comment);
}

struct sm_error *sm_profile_inherit_damage(struct sm_profile *profile, const char *comment,
					   const char *name, bool strict,
					   const struct sm_callbacks *callbacks)
{
	bool is_cut = sm_starts_with(comment, SM_CUT_COMMENT);
	if (!is_cut && !sm_starts_with(comment, SM_DAMAGE_COMMENT))
		return NULL;
	const char *details = strchr(comment, ':') + 1;
	if (strict)
		return sm_error_bad_data(name, SM_NO_OFFSET,
					 "it was made from %s; --strict accepts only whole inputs",
					 details);
	profile->stats[is_cut ? SM_STAT_CUT_INPUTS : SM_STAT_DAMAGED_INPUTS]++;
	if (!is_cut)
		profile->stats[SM_STAT_SKIPPED_BYTES] +=
			strtoull(strrchr(comment, ':') + 1, NULL, 10);
	return sm_warn(callbacks, "%s: it was made from %s", name, details);
}
