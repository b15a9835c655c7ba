/*
 * The callers and the callees of the groups that match a pattern, which are the subject. They count
 * as one: calls from one of them to another are not listed.
 */
#pragma once

#include "profile/pattern.h"
#include "profile/ranking.h"

struct sm_neighbourhood {
	struct sm_ranking *ranking; /* whose values are still 0 */
	const struct sm_call_tree *tree;
	bool *is_subject; /* by rank */
	struct sm_node_values of_subject;
};

/* Set the first two members before. Fails if nothing matches. */
struct sm_error *sm_neighbourhood_init(struct sm_neighbourhood *self, const char *pattern);
void sm_neighbourhood_free(struct sm_neighbourhood *self);

/* These give the ranks their values. A caller's are those of the subject when it called that. */
struct sm_error *sm_rank_callers(const struct sm_neighbourhood *self);
struct sm_error *sm_rank_callees(const struct sm_neighbourhood *self);

/* These start at the subject's outermost frames, and lead towards the root or the leaves. */
struct sm_error *sm_tree_of_callers(const struct sm_neighbourhood *self, struct sm_call_tree *ret);
struct sm_error *sm_tree_of_callees(const struct sm_neighbourhood *self, struct sm_call_tree *ret);
