/* The self and total value of each function, or other group, in one or two profiles. */
#pragma once

#include "profile/call_tree.h"
#include <stackmill/tables.h>

enum sm_side { SM_AFTER, SM_BEFORE, SM_SIDE_COUNT };

struct sm_rank {
	const char *name, *binary; /* `binary` is NULL if there are several */
	uint64_t self[SM_SIDE_COUNT], total[SM_SIDE_COUNT];
	const struct sm_location *location; /* of an address */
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
	bool has_inlined; /* functions */
};

void sm_ranking_free(struct sm_ranking *ranking);

/* The profile must outlive the ranking. */
struct sm_error *sm_ranking_add(struct sm_ranking *ranking, enum sm_side side,
				const struct sm_profile *profile, const struct sm_value_view *view);

/* The steps of that, which are not for threads. The first adds ranks, without values. */
struct sm_error *sm_ranking_make_tree(struct sm_ranking *ranking, const struct sm_profile *profile,
				      const struct sm_value_view *view, struct sm_call_tree *ret);
struct sm_error *sm_ranking_add_tree(struct sm_ranking *ranking, enum sm_side side,
				     const struct sm_call_tree *tree);
/* Counts each node for the rank that `ranks` gives it, if not SM_NO_FRAME. That array is used up.
 */
struct sm_error *sm_ranking_add_nodes(struct sm_ranking *ranking, enum sm_side side,
				      const struct sm_call_tree *tree, uint32_t *ranks);

/* A frame of such a tree is a rank, and one more bit for a function that is inlined there. */
static inline uint32_t sm_rank_of_frame(uint32_t frame)
{
	return frame >> 1;
}

static inline bool sm_frame_is_inlined(uint32_t frame)
{
	return frame & 1;
}
