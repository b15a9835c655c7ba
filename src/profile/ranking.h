/* The self and total value of each function, or other group, in one or two profiles. */
#pragma once

#include "profile/view.h"
#include <stackmill/tables.h>

enum sm_side { SM_AFTER, SM_BEFORE, SM_SIDE_COUNT };

struct sm_rank {
	const char *name, *binary; /* `binary` is NULL if there are several */
	uint64_t self[SM_SIDE_COUNT], total[SM_SIDE_COUNT];
};

/* Groups are matched by name. Set `by`, and leave the rest zero. */
struct sm_ranking {
	enum sm_grouping by;
	/* May be NULL. Groups that it gives the same name become one. */
	struct sm_error *(*rename)(void *context, const char **name);
	void *context;
	struct sm_strings names;
	SM_VEC(struct sm_rank) ranks; /* by name - 1, until the caller sorts them */
	const struct sm_profile *profile;
};

void sm_ranking_free(struct sm_ranking *ranking);

/* The profile must outlive the ranking. */
struct sm_error *sm_ranking_add(struct sm_ranking *ranking, enum sm_side side,
				const struct sm_profile *profile, const struct sm_value_view *view);
