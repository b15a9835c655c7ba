#include "pipeline/perf/edges.h"

#include "pipeline/perf/chain_rules.h"

static uint64_t position_of(const struct sm_view *view, uint64_t address, uint32_t *mapping)
{
	const struct sm_extent *extent = sm_view_find(view, SM_MODE_UNKNOWN, address);
	*mapping = extent ? extent->mapping : 0;
	return *mapping ? extent->position + (address - extent->start) : 0;
}

struct sm_error *sm_add_edges(const struct sm_view *view, const struct sm_perf_sample *sample,
			      struct sm_batch *batch)
{
	struct sm_words branches = sample->branches;
	if (sm_branches_are_calls(sample))
		return NULL;
	for (size_t i = 0; i < branches.count; i += SM_BRANCH_WORDS) {
		uint64_t flags = sm_word(branches, i + 2);
		struct sm_edge edge = {
			.taken = 1,
			.mispredicted = sm_branch_flags_of(flags, branches.swap).mispredicted
		};
		edge.key.from = position_of(view, sm_word(branches, i), &edge.key.from_mapping);
		edge.key.to = position_of(view, sm_word(branches, i + 1), &edge.key.to_mapping);
		if (edge.key.from_mapping || edge.key.to_mapping)
			SM_TRY_ALLOC(sm_vec_push(&batch->edges, edge));
	}
	return NULL;
}
