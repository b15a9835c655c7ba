/* What makes a sealed profile less than it could be, and the cure for each. */
#pragma once

#include "base/packer.h"
#include "profile/profile.h"

struct sm_finding {
	const char *topic; /* a fixed word for programs, such as "lost-samples" */
	const char *problem, *cure;
	double share; /* of the samples or the frames, from 0 to 1 */
};

struct sm_file_use {
	uint64_t frames, unnamed;
	uint64_t dead_ends; /* samples whose stack seems to break off in it */
};

/* All zeros is a new one. */
struct sm_diagnosis {
	SM_VEC(struct sm_finding) findings; /* the worst first */
	SM_VEC(struct sm_file_use) files;   /* by id */
	struct sm_arena arena;
};

struct sm_error *sm_diagnose(const struct sm_profile *profile, struct sm_diagnosis *ret);
void sm_diagnosis_free(struct sm_diagnosis *diagnosis);

/* As the members "findings" and "warnings" of a JSON object. */
void sm_put_diagnosis(struct sm_packer *out, const struct sm_profile *profile,
		      const struct sm_diagnosis *diagnosis);

/* How many samples a row stands for, over all events. */
uint64_t sm_sample_count_of(const struct sm_profile *profile, size_t sample);
