/* Where `record` puts its profiles. These return the exit status. */
#pragma once

#include "cli/request.h"

struct destination {
	struct request *request;
	uint64_t interval; /* if not 0, the request's output is a folder */
	bool is_recording; /* a perf.data, and no profile */
};

/* Settles the output, and refuses one that cannot be written before anything is recorded. */
int prepare_destination(struct destination *destination);

/* Writes each interval as it ends. */
int write_intervals(const struct destination *destination, struct sm_recorder *recorder);
