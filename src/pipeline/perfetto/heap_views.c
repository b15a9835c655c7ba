#include "pipeline/perfetto/heap_views.h"

/* Also the group of its measures, so none is 0. */
enum style {
	OURS = 1,
	OF_MALLOC,
	OF_JAVA,
	OF_OTHER_HEAPS,
};

enum view {
	ALLOCATED_COUNT,
	ALLOCATED_SIZE,
	LIVE_COUNT,
	LIVE_SIZE,
	VIEW_COUNT,
};

static const char *const names[][VIEW_COUNT] = {
	[OURS] = { "alloc_objects", "alloc_space", "objects", "space" },
	[OF_MALLOC] = { "Total malloc count", "Total malloc size", "Unreleased malloc count",
			"Unreleased malloc size" },
	[OF_JAVA] = { NULL, NULL, "Total allocation count", "Total allocation size" },
	[OF_OTHER_HEAPS] = { "Total count", "Total size", "Unreleased count", "Unreleased size" },
};

/* pprof's default is the last column, so the live size comes last in both. */
static const enum view our_order[] = { ALLOCATED_COUNT, LIVE_COUNT, ALLOCATED_SIZE, LIVE_SIZE };

static enum style traceconv_style(const struct sm_heap_dump *dump, const char *heap)
{
	if (dump->is_graph || strcmp(heap, SM_ART_HEAP) == 0)
		return OF_JAVA;
	return strcmp(heap, "libc.malloc") == 0 ? OF_MALLOC : OF_OTHER_HEAPS;
}

struct sm_error *sm_heap_views_add(struct sm_profile *profile, const struct sm_heap_dump *dump,
				   const char *heap, bool like_traceconv, struct sm_heap_views *ret)
{
	enum style style = like_traceconv ? traceconv_style(dump, heap) : OURS;
	*ret = (struct sm_heap_views){ style,
				       .has_allocated = style != OF_JAVA && !dump->is_graph };

	uint32_t columns[VIEW_COUNT];
	for (enum view i = 0; i < VIEW_COUNT; i++) {
		enum view view = style == OURS ? our_order[i] : i;
		const char *unit = view == ALLOCATED_SIZE || view == LIVE_SIZE ? "bytes" : "count";
		if (ret->has_allocated || view >= LIVE_COUNT)
			SM_TRY(sm_profile_add_column(profile, names[style][view], unit,
						     &columns[view]));
	}

	/* The first measure is the default. */
	SM_TRY(sm_profile_add_view(profile, names[style][LIVE_SIZE], style, columns[LIVE_COUNT],
				   columns[LIVE_SIZE], &ret->live));
	if (!ret->has_allocated)
		return NULL;
	SM_TRY(sm_profile_add_view(profile, names[style][ALLOCATED_SIZE], style,
				   columns[ALLOCATED_COUNT], columns[ALLOCATED_SIZE],
				   &ret->allocated));
	struct sm_measure *live = &profile->measures.items[ret->live];
	live->is_derived = true;
	live->period = profile->measures.items[ret->allocated].period = dump->interval;
	return NULL;
}
