/* A call tree as rows: each node, and then its children from the largest on. */
#pragma once

#include "profile/top_rows.h"

/*
 * Leaves out the nodes below `min_percent` of the root, and with a limit all but the largest. With
 * `is_inverted` a node's children are its callers.
 */
struct sm_error *sm_outline(const struct sm_call_tree *tree, const struct sm_ranking *ranking,
			    const struct sm_table_opts *opts, bool is_inverted,
			    struct sm_top_entries *ret);
