/* Choosing the functions to list, and finding the locations of each. */
#pragma once

#include "listing/sums.h"
#include "profile/pattern.h"

/* A location of a function, and which of its lines is that function's: the outermost that is. */
struct sm_member {
	uint32_t location, line;
};

struct sm_subject {
	/* All the unnamed code of a file is one subject, with no names. */
	struct sm_subject_key {
		sm_string name, system_name;
		uint32_t start_line, file;
	} key;
	const char *name;
	bool is_wanted;
	uint32_t group_plus_one;
	struct sm_values values;
	SM_VEC(struct sm_member) members; /* sorted by position */
};

struct sm_subjects {
	SM_VEC_FIELDS(struct sm_subject);
	struct sm_index index; /* until they are sorted */
};

/* Those that match and have a value come first, the hottest in front. `ret` gets their number. */
struct sm_error *sm_find_subjects(struct sm_subjects *subjects, struct sm_sums *sums,
				  const struct sm_pattern *pattern, bool with_inlined,
				  struct sm_arena *arena, size_t *ret);
void sm_subjects_free(struct sm_subjects *subjects);

static inline const struct sm_location *sm_location_of(const struct sm_profile *profile,
						       const struct sm_member *member)
{
	return &profile->locations.items[member->location];
}
