/* Whether changes may pass, and why. */
#pragma once

#include "profile/changes.h"

struct sm_judgement {
	enum sm_verdict verdict;
	double limit; /* in percent */
	bool needs_significance;
	char *flaw;	  /* why nothing could be measured */
	char *flawed_run; /* the name to put before that, or NULL */
	/* The largest growth that fails, or else the largest; NULL if no row grew. */
	const struct sm_change *worst_row;
	size_t failing_rows;
};

/* `ret` starts as zeros, and points into `changes`. Free it whether or not this succeeds. */
struct sm_error *sm_judge(const struct sm_changes *changes, const struct sm_gate_opts *opts,
			  struct sm_judgement *ret);
void sm_judgement_free(struct sm_judgement *judgement);

bool sm_exceeds_limit(const struct sm_judgement *self, const struct sm_changes *changes,
		      const struct sm_change *row);
bool sm_fails(const struct sm_judgement *self, const struct sm_changes *changes,
	      const struct sm_change *row);
