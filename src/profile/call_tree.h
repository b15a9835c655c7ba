/* A call tree with the values of its nodes. */
#pragma once

#include "profile/tree.h"
#include "profile/view.h"

struct sm_node_values {
	uint64_t self, total;
};

/* All zeros is a new one. */
struct sm_call_tree {
	struct sm_tree nodes;
	SM_VEC(struct sm_node_values) values; /* by node */
};

struct sm_error *sm_call_tree_build(const struct sm_profile *profile,
				    const struct sm_value_view *view, sm_frame_chooser *choose,
				    void *context, struct sm_call_tree *ret);
void sm_call_tree_free(struct sm_call_tree *tree);

/* Adds to the values of a node, which is made if it is new. */
struct sm_error *sm_call_tree_add(struct sm_call_tree *tree, struct sm_node_key key,
				  struct sm_node_values values, uint32_t *ret);

/*
 * `groups` has each node's group, below `group_count`, or SM_NO_FRAME. A node counts towards its
 * group's total only if no ancestor is of that group; all others are set to SM_NO_FRAME.
 */
struct sm_error *sm_call_tree_keep_outermost(const struct sm_call_tree *tree, uint32_t *groups,
					     size_t group_count);
