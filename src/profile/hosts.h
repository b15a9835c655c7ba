/* Which real functions the inlined ones are part of. */
#pragma once

#include "profile/top_rows.h"

/* `entries` has one for each rank of the tree, in the order of their ids. */
struct sm_error *sm_find_hosts(const struct sm_call_tree *tree, struct sm_top_entries *entries);
