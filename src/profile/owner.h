/* Whose sample it is, and when it was taken, in terms that fit every input. */
#pragma once

#include "profile/strings.h"

enum {
	SM_KNOWS_THREAD = 1 << 0,
	SM_KNOWS_TIME = 1 << 1,
	SM_KNOWS_CPU = 1 << 2,
};

struct sm_owner {
	unsigned known; /* which of the next four were recorded */
	uint32_t pid, tid, cpu;
	int64_t time;
	uint32_t lifetime;		     /* tells the processes of one pid apart */
	sm_string process_name, thread_name; /* the profile's; 0 if unknown */
	uint32_t main_mapping;
	uint8_t mode; /* as perf numbers it */

	/* Only for a heap dump, which has no thread of its own. */
	sm_string heap;
	uint32_t dump; /* any number but 0 that tells it from the input's other dumps */
};
