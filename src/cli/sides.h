/* The two sides of a diff: from operands to a profile for each run. */
#pragma once

#include "cli/request.h"

struct side {
	const char *operand;
	size_t first_input, input_count; /* among the request's */
	struct sm_profile **profiles;
	const char **names;
	size_t count, skipped;

	struct sm_callbacks console;
	void *warnings; /* a search tree of those that were given */
};

/* These return the exit status. */
int find_side(struct request *request, char *operand, struct side *ret);
/* Each input is a run, unless they are to be summed into one. */
int read_side(const struct request *request, bool sums, struct side *side);

void free_side(struct side *side);

static inline struct sm_runs runs_of(const struct side *side)
{
	return (struct sm_runs){ sizeof(struct sm_runs),
				 (const struct sm_profile *const *)side->profiles, side->count,
				 side->names, side->skipped };
}
