/* Writing each function, with the calls that were inlined into it, as one record of an index. */
#pragma once

#include "symbols/dwarf/labels.h"
#include "symbols/dwarf/scopes.h"

struct sm_tree_node {
	size_t head_at, head_size; /* in `heads`: its record, less its size and its callees */
	size_t callees_size;
	size_t start;	/* of its record, in the draft */
	size_t free_to; /* its callees are placed backwards from here */
};

/* All zeros is an empty one. */
struct sm_trees {
	SM_VEC(struct sm_tree_node) nodes; /* by scope */
	struct sm_bytes heads;
};

void sm_trees_free(struct sm_trees *trees);

/* Adds the records to the labeller's draft. */
struct sm_error *sm_trees_write(struct sm_trees *trees, const struct sm_scopes *scopes,
				struct sm_line_labeller *labeller);
