#include "profile/comparison.h"

static const char *unit_of(const struct sm_value_view *view)
{
	return strcmp(view->unit, "samples") == 0 ? "count" : view->unit;
}

struct sm_error *sm_compare(const struct sm_profile *before, const struct sm_profile *after,
			    const char *event, enum sm_weight weight, bool normalize,
			    struct sm_comparison *ret)
{
	SM_TRY(sm_value_view_init(after, event, weight, &ret->after));
	struct sm_error *err =
		sm_value_view_init(before, event ? event : ret->after.name, weight, &ret->before);
	/* Counts of samples compare whatever their event is called, as folded stacks call it
	 * nothing. */
	if (err && !event && weight == SM_WEIGHT_SAMPLES &&
	    sm_error_code(err) == SM_ERROR_MISMATCH) {
		sm_error_free(err);
		sm_value_view_free(&ret->before);
		err = sm_value_view_init(before, NULL, weight, &ret->before);
	}
	if (err && sm_error_code(err) == SM_ERROR_MISMATCH) {
		struct sm_error *wider = sm_error_mismatch(
			NULL, "the profiles cannot be compared: in the earlier one, %s",
			sm_error_message(err));
		sm_error_free(err);
		return wider;
	}
	SM_TRY(err);
	if (strcmp(unit_of(&ret->before), unit_of(&ret->after)) != 0)
		return sm_error_mismatch(
			NULL,
			"the profiles cannot be compared: one has %s in %s, and the other in %s",
			ret->after.name, ret->before.unit, ret->after.unit);
	SM_TRY(sm_value_view_total(before, &ret->before, &ret->before_total));
	SM_TRY(sm_value_view_total(after, &ret->after, &ret->after_total));
	ret->scale = normalize && ret->before_total
			     ? sm_value_after(ret, ret->after_total) /
				       sm_real_value(&ret->before, ret->before_total)
			     : 1;
	return NULL;
}

void sm_comparison_free(struct sm_comparison *comparison)
{
	sm_value_view_free(&comparison->before);
	sm_value_view_free(&comparison->after);
}
