/* Where tools differ in following processes. Profiles use perf's rules; report-sample,
 * simpleperf's. */
#pragma once

#include <stdbool.h>

struct sm_rules {
	/* Any record creates the threads that it names, and EXIT forgets one at once. */
	bool records_imply_threads;
	/* An exec changes nothing but the name, and a fork adds to the mappings that the
	 * child has. */
	bool mappings_outlive_programs;
	/* No repairs: of the kernel's start, of huge pages, or from KSYMBOL records. Guests are
	 * hosts. */
	bool mappings_are_literal;
};

static const struct sm_rules sm_perf_rules = { false, false, false };
static const struct sm_rules sm_simpleperf_rules = { true, true, true };
