/* Gives the groups of many runs one row each, though builds may call them differently. */
#pragma once

#include "profile/ranking.h"
#include "profile/stable_path.h"

/* Set the first two, and leave the rest zero. */
struct sm_matching {
	enum sm_grouping by;
	bool is_exact;

	enum sm_side side; /* of the run that is being ranked */
	struct sm_stable_paths paths;
	struct sm_strings names, keys;
	struct sm_ids key_of; /* by name */
	SM_VEC(struct sm_match {
		sm_string name; /* the first that was seen */
		enum sm_side side;
		bool has_several_names; /* on that side */
	}) matches;			/* by key */
};

void sm_matching_free(struct sm_matching *self);

/* Ranks one run, as its side SM_AFTER. `ret` starts as zeros; its names are keys. */
struct sm_error *sm_matching_rank(struct sm_matching *self, enum sm_side side,
				  const struct sm_profile *profile,
				  const struct sm_value_view *view, struct sm_ranking *ret);

/* Keys are numbered from 1, without gaps. */
static inline sm_string sm_key_of(const struct sm_matching *self, const struct sm_rank *rank)
{
	return sm_strings_find(&self->keys, sm_text_of(rank->name));
}

/* The name that the group has on the first side that had it; or, if it has several, their key. */
struct sm_text sm_name_of_key(const struct sm_matching *self, sm_string key);
