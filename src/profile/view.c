#include "profile/view.h"

/* From the strictest match of a name to the loosest. */
enum match { BY_NAME, BY_COUNT_COLUMN, BY_FAMILY, WITHOUT_MODIFIERS, NO_MATCH };

/* Unless it is just an event's, the column that counts has a name worth listing. */
static const char *count_view(const struct sm_profile *profile, const struct sm_measure *measure)
{
	const char *name =
		sm_string_of(profile, profile->columns.items[measure->count_column].name);
	return measure->count_column == measure->weight_column || sm_ends_with(name, "_sample")
		       ? NULL
		       : name;
}

static bool names_count(const struct sm_profile *profile, const struct sm_measure *measure,
			const char *event)
{
	return event &&
	       strcmp(sm_string_of(profile, profile->columns.items[measure->count_column].name),
		      event) == 0;
}

static enum match match(const struct sm_profile *profile, const struct sm_measure *measure,
			const char *event)
{
	const char *family = sm_string_of(profile, measure->family);
	if (!event || strcmp(family, event) == 0)
		return measure->name == measure->family && event ? BY_NAME : BY_FAMILY;
	if (strcmp(sm_string_of(profile, measure->name), event) == 0 ||
	    strcmp(sm_string_of(profile, profile->columns.items[measure->weight_column].name),
		   event) == 0)
		return BY_NAME;
	if (names_count(profile, measure, event))
		return BY_COUNT_COLUMN;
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

/* What a finished profile shows first. Of an event that is its family, so that halves are added. */
static const char *default_event(const struct sm_profile *profile)
{
	sm_for_each(measure, &profile->measures) {
		if (profile->columns.items[measure->weight_column].name == profile->default_column)
			return sm_string_of(profile, measure->family);
		if (profile->columns.items[measure->count_column].name == profile->default_column)
			return sm_string_of(profile, profile->default_column);
	}
	return NULL;
}

struct sm_error *sm_value_view_init(const struct sm_profile *profile, const char *event,
				    enum sm_weight weight, struct sm_value_view *ret)
{
	*ret = (struct sm_value_view){ .name = "", .unit = "" };
	if ((unsigned)weight > SM_WEIGHT_SAMPLES)
		return sm_error_usage("%d is not a kind of weight", weight);
	event = event ? event : default_event(profile);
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
	const struct sm_column *main = &profile->columns.items[ret->main_column];
	bool is_count = ret->main_column != ret->measure->weight_column;
	ret->name = is_count && count_view(profile, ret->measure)
			    ? count_view(profile, ret->measure)
			    : sm_string_of(profile, ret->columns.count > 1 ? ret->measure->family
									   : ret->measure->name);
	ret->unit = is_count && !count_view(profile, ret->measure)
			    ? "samples"
			    : sm_string_of(profile, main->unit);
	ret->decimals = main->decimals;
	return NULL;
}

struct sm_error *sm_value_view_total(const struct sm_profile *profile,
				     const struct sm_value_view *view, uint64_t *ret)
{
	*ret = 0;
	for (size_t id = 0; id < profile->samples.count; id++) {
		uint64_t value = sm_value_of(profile, view, id);
		if (profile->has_negative_values && value > INT64_MAX)
			return sm_error_mismatch(
				NULL,
				"%s has negative values, which only pprof can show; `stackmill diff` compares two profiles",
				view->name);
		*ret += value;
	}
	return NULL;
}

void sm_value_view_free(struct sm_value_view *view)
{
	sm_vec_free(&view->columns);
}
