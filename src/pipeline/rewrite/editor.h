/* What the editing of records shares, in one pass of a rewrite. */
#pragma once

#include "base/packer.h"
#include "pipeline/perf/replay.h"
#include "pipeline/rewrite/mover.h"
#include "pipeline/rewrite/plan.h"
#include "pipeline/rewrite/selection.h"

/* Set the first group of members, and leave the others zero. */
struct sm_editor {
	const struct sm_rewrite_opts *opts;
	const struct sm_choice *choice;
	const struct sm_plan *plan;
	struct sm_replay *replay;
	struct sm_mover *mover;

	struct sm_rewrite_counts counts;
	struct sm_packer packer;
	struct sm_bytes copy;
	struct sm_chain chain, branches;
	struct sm_counter_gaps gaps;
	size_t jit_functions_given;
};

void sm_editor_free(struct sm_editor *editor);

struct sm_view sm_editor_view(const struct sm_editor *editor, const struct sm_sample_id *id);
