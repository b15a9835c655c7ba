/* Adding profiles up, so that the sum does not depend on their order or their grouping. */
#pragma once

#include "profile/profile.h"

struct sm_merged_column {
	size_t inputs;	/* that declared it */
	uint32_t rank;	/* its lowest position in them */
	uint64_t bound; /* of its values' sum, if they have decimals */
	sm_string user; /* the first input that had values in it, or 0 */
};

/* Set `total`, and leave the rest zero. */
struct sm_merger {
	struct sm_profile *total;
	size_t inputs;
	SM_VEC(struct sm_merged_column) columns;
};

void sm_merger_free(struct sm_merger *merger);

/* Changes nothing. Fails unless every input declares each kind of value that any of them has. */
struct sm_error *sm_merger_check(const struct sm_merger *merger, const struct sm_profile *input,
				 const char *name);

/* For an input that passed the check, and is not sealed. `labels` are "KEY=VALUE", or NULL. */
struct sm_error *sm_merger_add(struct sm_merger *merger, const struct sm_profile *input,
			       const char *name, const char *const *labels, bool shares_files);

/* Before naming: puts the columns and comments in an order that their content decides. */
struct sm_error *sm_merger_finish(struct sm_merger *merger);

/* After naming: the same for the samples, which sums those that have turned out to be equal. */
struct sm_error *sm_profile_sort(struct sm_profile **profile);
