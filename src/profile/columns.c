/* The columns of a profile, and the measures that pair them. */
#include "profile/profile.h"

static struct sm_error *add_column(struct sm_profile *profile, const char *event,
				   const char *suffix, const char *unit, uint32_t *ret)
{
	struct sm_column column = { 0 };
	SM_TRY(sm_intern_format(profile, &column.name, "%s_%s", event, suffix));
	SM_TRY(sm_intern(profile, unit, &column.unit));
	*ret = (uint32_t)profile->columns.count;
	SM_TRY_ALLOC(sm_vec_push(&profile->columns, column));
	return NULL;
}

struct sm_error *sm_profile_add_measure(struct sm_profile *profile, const char *name,
					const char *family, const char *unit, uint64_t period,
					uint32_t *ret)
{
	struct sm_measure measure = { .period = period };
	SM_TRY(sm_intern(profile, name, &measure.name));
	for (*ret = 0; *ret < profile->measures.count; ++*ret)
		if (profile->measures.items[*ret].name == measure.name)
			return NULL;

	SM_TRY_ALLOC(*ret < SM_MOST_MEASURES);
	SM_TRY(sm_intern(profile, family, &measure.family));
	SM_TRY(add_column(profile, name, "sample", "count", &measure.count_column));
	SM_TRY(add_column(profile, name, "event", unit, &measure.weight_column));
	SM_TRY_ALLOC(sm_vec_push(&profile->measures, measure));
	return NULL;
}

struct sm_error *sm_profile_add_column(struct sm_profile *profile, const char *name,
				       const char *unit, uint32_t *ret)
{
	struct sm_column column = { 0 };
	SM_TRY(sm_intern(profile, name, &column.name));
	SM_TRY(sm_intern(profile, unit, &column.unit));
	for (*ret = 0; *ret < profile->columns.count; ++*ret)
		if (profile->columns.items[*ret].name == column.name)
			return NULL;
	SM_TRY_ALLOC(sm_vec_push(&profile->columns, column));
	return NULL;
}

struct sm_error *sm_profile_add_view(struct sm_profile *profile, const char *name, uint32_t group,
				     uint32_t count_column, uint32_t weight_column, uint32_t *ret)
{
	struct sm_measure view = { .count_column = count_column,
				   .weight_column = weight_column,
				   .group = group };
	for (*ret = 0; *ret < profile->measures.count; ++*ret)
		if (profile->measures.items[*ret].weight_column == weight_column)
			return NULL;
	SM_TRY_ALLOC(*ret < SM_MOST_MEASURES);
	SM_TRY(sm_intern(profile, name, &view.name));
	view.family = view.name;
	SM_TRY_ALLOC(sm_vec_push(&profile->measures, view));
	return NULL;
}

void sm_column_widen(struct sm_column *column, unsigned decimals)
{
	uint64_t factor = sm_power_of_ten(decimals - column->decimals);
	for (size_t i = 0; factor > 1 && i < column->values.count; i++)
		column->values.items[i] *= factor;
	column->decimals = decimals;
}

static int compare_measures(const void *left, const void *right, void *measures)
{
	const struct sm_measure *a = (struct sm_measure *)measures + *(const uint32_t *)left;
	const struct sm_measure *b = (struct sm_measure *)measures + *(const uint32_t *)right;
	/* The views of a heap keep their order, in which the first is the default. */
	return a->group && b->group   ? SM_COMPARE(a, b)
	       : a->group || b->group ? SM_COMPARE(a->group, b->group)
				      : SM_COMPARE(a->weight_column, b->weight_column);
}

/* `new_ids` has each column's new id plus one, or 0. */
static struct sm_error *arrange_measures(struct sm_profile *profile, const uint32_t *new_ids)
{
	size_t count = profile->measures.count, kept = 0;
	SM_AUTO_FREE struct sm_measure *old = sm_new_array(count, sizeof(*old));
	SM_AUTO_FREE uint32_t *order = sm_new_array(count, sizeof(*order));
	SM_AUTO_FREE uint16_t *new_measures = sm_new_array(count, sizeof(*new_measures));
	SM_TRY_ALLOC(old && order && new_measures);
	for (uint32_t id = 0; id < count; id++) {
		old[id] = profile->measures.items[id];
		old[id].count_column = new_ids[old[id].count_column] - 1;
		old[id].weight_column = new_ids[old[id].weight_column] - 1;
		if (old[id].count_column != UINT32_MAX && old[id].weight_column != UINT32_MAX)
			order[kept++] = id;
	}
	qsort_r(order, kept, sizeof(*order), compare_measures, old);
	for (profile->measures.count = 0; profile->measures.count < kept;
	     profile->measures.count++) {
		profile->measures.items[profile->measures.count] =
			old[order[profile->measures.count]];
		new_measures[order[profile->measures.count]] = (uint16_t)profile->measures.count;
	}
	sm_for_each(timed, &profile->timed_samples)
		timed->measure = new_measures[timed->measure];
	sm_for_each(cell, &profile->activity.cells)
		cell->measure = new_measures[cell->measure];
	return NULL;
}

struct sm_error *sm_profile_arrange_columns(struct sm_profile *profile, const struct sm_ids *order)
{
	SM_AUTO_FREE uint32_t *new_ids = sm_new_array(profile->columns.count, sizeof(*new_ids));
	SM_AUTO_FREE struct sm_column *columns = sm_new_array(order->count, sizeof(*columns));
	SM_TRY_ALLOC(new_ids && columns);
	for (uint32_t i = 0; i < order->count; i++) {
		columns[i] = profile->columns.items[order->items[i]];
		new_ids[order->items[i]] = i + 1;
	}
	SM_TRY(arrange_measures(profile, new_ids));
	for (size_t id = 0; id < profile->columns.count; id++)
		if (!new_ids[id])
			sm_vec_free(&profile->columns.items[id].values);
	sm_vec_free(&profile->columns);
	profile->columns.items = sm_take(columns);
	profile->columns.count = profile->columns.capacity = order->count;
	return NULL;
}
