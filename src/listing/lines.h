/* A function's source lines, as a tree: below a line are those of the calls inlined at it. */
#pragma once

#include "listing/sources.h"
#include "listing/subjects.h"

/* All zeros is an empty one. */
struct sm_line_tree {
	SM_VEC_FIELDS(struct sm_line_node);
	struct sm_index index;
};

/* Makes a group in `sums` for each node. */
struct sm_error *sm_line_tree_build(struct sm_line_tree *tree, const struct sm_subject *subject,
				    struct sm_sums *sums, struct sm_sources *sources);
void sm_line_tree_free(struct sm_line_tree *tree);

/* Fills the listing's lines, once the sums are added up and the sources are read. */
struct sm_error *sm_line_tree_list(const struct sm_line_tree *tree,
				   const struct sm_subject *subject, const struct sm_sums *sums,
				   uint32_t context, bool fills_gaps, struct sm_listing *listing);
