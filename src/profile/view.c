#include "profile/view.h"

/* From the strictest match of a name to the loosest. */
enum match { BY_NAME, BY_FAMILY, WITHOUT_MODIFIERS, NO_MATCH };

/* Each column of a heap is a view with a name of its own. The measure has that of its size. */
static const char *count_view(const struct sm_profile *profile, const struct sm_measure *measure)
{
	return measure->group
		       ? sm_string_of(profile, profile->columns.items[measure->count_column].name)
		       : NULL;
}

static bool names_count(const struct sm_profile *profile, const struct sm_measure *measure,
			const char *event)
{
	return event && measure->group && strcmp(count_view(profile, measure), event) == 0;
}

static enum match match(const struct sm_profile *profile, const struct sm_measure *measure,
			const char *event)
{
	const char *family = sm_string_of(profile, measure->family);
	if (!event || strcmp(family, event) == 0)
		return measure->name == measure->family && event ? BY_NAME : BY_FAMILY;
	if (strcmp(sm_string_of(profile, measure->name), event) == 0 ||
	    names_count(profile, measure, event))
		return BY_NAME;
	const char *rest = sm_starts_with(family, event) ? family + strlen(event) : "";
	return *rest == ':' || *rest == '/' ? WITHOUT_MODIFIERS : NO_MATCH;
}

static struct sm_error *no_such_event(const struct sm_profile *profile, const char *event,
				      const char *problem)
{
	SM_AUTO_VEC struct sm_bytes names = { 0 };
	sm_for_each(measure, &profile->measures) {
		const char *name = sm_string_of(profile, measure->name);
		SM_TRY_ALLOC(!names.count || sm_vec_append(&names, ", ", 2));
		SM_TRY_ALLOC(sm_vec_append(&names, name, strlen(name)));
		if ((name = count_view(profile, measure)))
			SM_TRY_ALLOC(sm_vec_append(&names, ", ", 2) &&
				     sm_vec_append(&names, name, strlen(name)));
	}
	SM_TRY_ALLOC(sm_vec_push(&names, 0));
	return sm_error_mismatch(NULL, "%s '%s'; the events are: %s", problem, event, names.items);
}

struct sm_error *sm_value_view_init(const struct sm_profile *profile, const char *event,
				    enum sm_weight weight, struct sm_value_view *ret)
{
	*ret = (struct sm_value_view){ 0 };
	if ((unsigned)weight > SM_WEIGHT_SAMPLES)
		return sm_error_usage("%d is not a kind of weight", weight);
	enum match best = NO_MATCH;
	sm_for_each(measure, &profile->measures) {
		enum match found = match(profile, measure, event);
		/* An event with no samples is passed over, but an empty heap is an answer. */
		bool is_idle = ret->measure && !ret->measure->samples && !ret->measure->group;
		if (found < best || (found == best && is_idle && measure->samples)) {
			best = found;
			ret->measure = measure;
		}
	}
	if (!ret->measure)
		return event ? no_such_event(profile, event, "no event is called") : NULL;

	sm_for_each(measure, &profile->measures) {
		if (match(profile, measure, event) != best)
			continue;
		if (measure->family != ret->measure->family) {
			if (event)
				return no_such_event(profile, event, "several events match");
			continue;
		}
		bool counts = weight == SM_WEIGHT_SAMPLES || names_count(profile, measure, event);
		uint32_t column = counts ? measure->count_column : measure->weight_column;
		SM_TRY_ALLOC(sm_vec_push(&ret->columns, column));
		if (measure == ret->measure)
			ret->main_column = column;
	}
	return NULL;
}

void sm_value_view_free(struct sm_value_view *view)
{
	sm_vec_free(&view->columns);
}
