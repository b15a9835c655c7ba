/* Joining what DWARF says of an address with its symbol, and giving the result as frames. */
#pragma once

#include "symbols/dwarf/answers.h"
#include "symbols/names/names.h"

/* What some lookups have lost, and why. */
struct sm_line_gaps {
	bool damaged;
	const char *missing_dwo; /* the first, or NULL; it lasts as long as the answers */
};

/* Gives frames to the lookups that have an answer, and marks them named. */
struct sm_error *sm_add_line_frames(const struct sm_line_answers *answers,
				    struct sm_lookups *lookups, unsigned threads,
				    struct sm_names *names, struct sm_line_gaps *gaps);
