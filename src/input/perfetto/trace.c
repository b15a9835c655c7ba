#include "input/perfetto/trace.h"

void sm_trace_free(struct sm_trace *trace)
{
	sm_for_each(package, &trace->packages)
		sm_proguard_free(&package->map);
	sm_strings_free(&trace->strings);
	sm_clocks_free(&trace->clocks);
	sm_trace_tasks_free(&trace->tasks);
	sm_table_free(&trace->health.troubles);
	sm_table_free(&trace->mappings);
	sm_table_free(&trace->frames);
	sm_stacks_free(&trace->stacks);
	sm_table_free(&trace->symbols);
	sm_vec_free(&trace->lines);
	sm_table_free(&trace->packages);
	sm_vec_free(&trace->installed);
	sm_table_free(&trace->counters);
	sm_table_free(&trace->threads);
	sm_vec_free(&trace->samples);
	sm_vec_free(&trace->dumps);
	sm_vec_free(&trace->heap_samples);
}

struct sm_error *sm_trace_add_mapping(struct sm_trace *trace, struct sm_trace_mapping_key mapping,
				      uint32_t *ret)
{
	const struct sm_trace_mapping *added = sm_table_put(&trace->mappings, &mapping);
	SM_TRY_ALLOC(added);
	*ret = sm_table_id(&trace->mappings, added);
	return NULL;
}

struct sm_error *sm_trace_add_frame(struct sm_trace *trace, struct sm_trace_frame_key frame,
				    uint32_t *ret)
{
	const struct sm_trace_frame *added = sm_table_put(&trace->frames, &frame);
	SM_TRY_ALLOC(added);
	*ret = sm_table_id(&trace->frames, added);
	return NULL;
}
