/*
 * Binaries and offsets in, frames out, for all the inputs of a run. Any thread may ask, and an
 * answer does not depend on what was asked before.
 */
#pragma once

#include "symbols/native/namer.h"

#include <pthread.h>

/* Set the first group of members, and leave the others zero. */
struct sm_symbolizer {
	const struct sm_search *search;
	bool keeps_binaries; /* loaded, since more questions are expected */
	pthread_mutex_t lock;

	struct sm_strings keys;
	SM_VEC(struct sm_kept_binary *) binaries; /* by key - 1 */
};

void sm_symbolizer_clear(struct sm_symbolizer *symbolizer);

/* About one binary. The strings are borrowed. */
struct sm_binary_question {
	const char *build_id;  /* lower-case hex, or empty */
	struct sm_paths paths; /* where it was on its machine; at least one */
	bool is_from_here;     /* so that a file at such a path can be trusted without a build id */
	struct sm_code_offsets offsets;

	struct sm_names answer;
};

void sm_binary_question_free(struct sm_binary_question *question);

/* Fetches the files that the answer will need, and keeps nothing. */
struct sm_error *sm_symbolizer_download(const struct sm_symbolizer *symbolizer,
					const struct sm_binary_question *question);
struct sm_error *sm_symbolizer_answer(struct sm_symbolizer *symbolizer,
				      struct sm_binary_question *question);
