/* Warnings that are kept for later. Running out of memory sticks. All zeros is an empty one. */
#pragma once

#include "base/vec.h"

struct sm_log {
	SM_VEC(char *) lines;
	bool failed;
};

static inline void sm_log_add(struct sm_log *log, const char *message)
{
	char *copy = sm_vec_reserve(&log->lines, 1) ? strdup(message) : NULL;
	log->failed |= !copy;
	if (copy)
		log->lines.items[log->lines.count++] = copy;
}

static inline void sm_log_free(struct sm_log *log)
{
	sm_for_each(line, &log->lines)
		free(*line);
	sm_vec_free(&log->lines);
	log->failed = false;
}
