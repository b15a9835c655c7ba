/* The rows of top and diff, as data. */
#include "output/tables/options.h"
#include "profile/changes.h"
#include "profile/top.h"

static struct sm_top_row row_of(const struct sm_rank *rank, enum sm_side side,
				const struct sm_value_view *view, uint64_t whole, double scale)
{
	return (struct sm_top_row){
		.name = rank->name,
		.binary = rank->binary,
		.event = view->name,
		.unit = view->unit,
		.self = sm_real_value(view, rank->self[side]) * scale,
		.total = sm_real_value(view, rank->total[side]) * scale,
		.whole = sm_real_value(view, whole) * scale,
	};
}

struct sm_error *sm_profile_top(const struct sm_profile *profile, const struct sm_table_opts *given,
				bool (*visit)(void *context, const struct sm_top_row *row),
				void *context)
{
	SM_GUARD(sm_top_free) struct sm_top top = { 0 };
	struct sm_table_opts opts;

	SM_TRY(sm_table_opts_init(given, &opts));
	SM_TRY(sm_top_init(profile, &opts, &top));
	sm_for_each(entry, &top.rows) {
		struct sm_top_row row = row_of(&entry->rank, SM_AFTER, &top.view, top.total, 1);
		row.host = entry->host;
		row.depth = entry->depth;
		row.is_inlined = !entry->is_called;
		if (!visit(context, &row))
			return sm_error_cancelled();
	}
	return NULL;
}

static struct sm_top_row side_of(const struct sm_changes *changes, const struct sm_change *row,
				 enum sm_side side)
{
	return (struct sm_top_row){
		.name = row->name,
		.binary = row->binary,
		.event = changes->set.event,
		.unit = changes->set.unit,
		.self = row->self[side],
		.total = row->total[side],
		.whole = changes->whole.self[side],
	};
}

struct sm_error *sm_profile_diff(const struct sm_profile *before, const struct sm_profile *after,
				 const struct sm_table_opts *given,
				 bool (*visit)(void *context, const struct sm_diff_row *row),
				 void *context)
{
	SM_GUARD(sm_changes_free) struct sm_changes changes = { 0 };
	struct sm_table_opts opts;

	SM_TRY(sm_table_opts_init(given, &opts));
	SM_TRY(sm_changes_between(before, after, &opts, &changes));
	for (size_t i = 0; i < changes.row_count; i++) {
		struct sm_top_row earlier = side_of(&changes, &changes.rows.items[i], SM_BEFORE),
				  later = side_of(&changes, &changes.rows.items[i], SM_AFTER);
		if (!visit(context, &(struct sm_diff_row){ &earlier, &later }))
			return sm_error_cancelled();
	}
	return NULL;
}
