#include "profile/comparison.h"

#include <math.h>

#define CANNOT "the profiles cannot be compared: "

/* By this factor at most, a total of folded stacks may differ from the one that it is taken for. */
enum { PLAUSIBLE_RATIO = 10 };

static bool has_column(const struct sm_profile *profile, size_t index, const char *name)
{
	const struct sm_column *column = &profile->columns.items[index];
	return strcmp(sm_string_of(profile, column->name), name) == 0 &&
	       strcmp(sm_string_of(profile, column->unit), "count") == 0;
}

bool sm_has_bare_values(const struct sm_profile *profile)
{
	return profile->columns.count == 1 && has_column(profile, 0, "samples");
}

bool sm_has_both_sides(const struct sm_profile *profile)
{
	return profile->columns.count == 2 && has_column(profile, 0, "before") &&
	       has_column(profile, 1, "after");
}

static const char *unit_of(const struct sm_value_view *view)
{
	return strcmp(view->unit, "samples") == 0 ? "count" : view->unit;
}

static struct sm_error *total_of(const struct sm_profile *profile, const char *event,
				 enum sm_weight weight, double *ret)
{
	SM_GUARD(sm_value_view_free) struct sm_value_view view = { 0 };
	uint64_t total;
	SM_TRY(sm_value_view_init(profile, event, weight, &view));
	SM_TRY(sm_value_view_total(profile, &view, &total));
	*ret = sm_real_value(&view, total);
	return NULL;
}

static bool is_near(double a, double b)
{
	return fmax(a, b) < PLAUSIBLE_RATIO * fmin(a, b);
}

/*
 * Folded stacks hold either counts or weights. Those mostly lie thousands of times apart, so the
 * totals tell which; where they do not, the caller must.
 */
static struct sm_error *settle_weight(const struct sm_profile *bare, const struct sm_profile *named,
				      const char *event, bool normalize, enum sm_weight *weight)
{
	double total, counts, weights;
	SM_TRY(total_of(bare, NULL, *weight, &total));
	SM_TRY(total_of(named, event, SM_WEIGHT_SAMPLES, &counts));
	SM_TRY(total_of(named, event, SM_WEIGHT_PERIOD, &weights));
	bool may_count = is_near(total, counts), may_weigh = is_near(total, weights);
	if (total == 0 || weights == 0 || (may_weigh && counts == weights))
		return NULL;
	if (total == counts || (may_count && !may_weigh)) {
		*weight = SM_WEIGHT_SAMPLES;
		return NULL;
	}
	bool weighs = total == weights || (may_weigh && !may_count);
	if (weighs && *weight == SM_WEIGHT_SAMPLES && !normalize)
		return sm_error_mismatch(
			NULL, CANNOT
			"the folded stacks hold weights, not counts of samples; leave out --weight samples");
	if (weighs || normalize || event || *weight == SM_WEIGHT_SAMPLES)
		return NULL;
	return sm_error_mismatch(
		NULL,
		CANNOT
		"folded stacks do not say what their values are, and their total of %.0f could stand for the other's %.0f samples or for its weight of %.0f; "
		"give --weight samples for the first, or --event NAME for the second",
		total, counts, weights);
}

struct sm_error *sm_find_thread_frames(const struct sm_profile *profile, struct sm_strings *names)
{
	SM_AUTO_FREE bool *is_function =
		sm_new_array(sm_strings_count(&profile->strings), sizeof(bool));
	SM_TRY_ALLOC(is_function);
	sm_for_each(function, &profile->functions)
		is_function[function->key.name] = true;
	sm_for_each(context, &profile->contexts)
		if (!is_function[context->key.thread_name])
			SM_TRY(sm_strings_intern(
				names, sm_strings_get(&profile->strings, context->key.thread_name),
				&(sm_string){ 0 }));
	return NULL;
}

static struct sm_error *view_mixed(const struct sm_profile *before, const struct sm_profile *after,
				   const char *event, bool normalize, struct sm_comparison *ret)
{
	bool is_before_bare = sm_has_bare_values(before);
	const struct sm_profile *bare = is_before_bare ? before : after,
				*named = is_before_bare ? after : before;
	struct sm_value_view *bare_view = is_before_bare ? &ret->before : &ret->after,
			     *named_view = is_before_bare ? &ret->after : &ret->before;
	SM_TRY(settle_weight(bare, named, event, normalize, &ret->weight));
	SM_TRY(sm_value_view_init(named, event, ret->weight, named_view));
	SM_TRY(sm_value_view_init(bare, NULL, ret->weight, bare_view));
	if (ret->weight == SM_WEIGHT_SAMPLES && named_view->measure &&
	    strcmp(unit_of(named_view), "count") != 0)
		return sm_error_mismatch(NULL, CANNOT "%s is in %s, and has no counts of samples",
					 named_view->name, named_view->unit);
	bare_view->name = named_view->name;
	bare_view->unit = named_view->unit;
	return sm_find_thread_frames(named, &ret->thread_frames);
}

static struct sm_error *view_columns(const struct sm_profile *both, struct sm_comparison *ret)
{
	SM_TRY(sm_value_view_init(both, "before", ret->weight, &ret->before));
	SM_TRY(sm_value_view_init(both, "after", ret->weight, &ret->after));
	ret->before.name = ret->after.name = "samples";
	return NULL;
}

static struct sm_error *view_alike(const struct sm_profile *before, const struct sm_profile *after,
				   const char *event, struct sm_comparison *ret)
{
	SM_TRY(sm_value_view_init(after, event, ret->weight, &ret->after));
	struct sm_error *err = sm_value_view_init(before, event ? event : ret->after.name,
						  ret->weight, &ret->before);
	/* Counts of samples compare whatever their event is called. */
	if (err && !event && ret->weight == SM_WEIGHT_SAMPLES &&
	    sm_error_code(err) == SM_ERROR_MISMATCH) {
		sm_error_free(err);
		sm_value_view_free(&ret->before);
		err = sm_value_view_init(before, NULL, ret->weight, &ret->before);
	}
	if (err && sm_error_code(err) == SM_ERROR_MISMATCH) {
		struct sm_error *wider = sm_error_mismatch(NULL, CANNOT "in the earlier one, %s",
							   sm_error_message(err));
		sm_error_free(err);
		return wider;
	}
	SM_TRY(err);
	if (strcmp(unit_of(&ret->before), unit_of(&ret->after)) != 0)
		return sm_error_mismatch(NULL, CANNOT "one has %s in %s, and the other in %s",
					 ret->after.name, ret->before.unit, ret->after.unit);
	return NULL;
}

struct sm_error *sm_compare(const struct sm_profile *before, const struct sm_profile *after,
			    const char *event, enum sm_weight weight, bool normalize,
			    struct sm_comparison *ret)
{
	ret->weight = weight;
	ret->is_mixed = sm_has_bare_values(before) != sm_has_bare_values(after);
	if (before == after && sm_has_both_sides(before))
		SM_TRY(view_columns(before, ret));
	else if (ret->is_mixed)
		SM_TRY(view_mixed(before, after, event, normalize, ret));
	else
		SM_TRY(view_alike(before, after, event, ret));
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
	sm_strings_free(&comparison->thread_frames);
}
