/*
 * Reading many inputs side by side. Each goes into a draft of its own, so a bad one leaves no
 * trace, and those are added up in the order given. Names are looked up once, for the sum.
 */
#pragma once

#include "pipeline/perf/reading.h"

struct sm_error *sm_read_fleet(struct sm_draft *total, const struct sm_input *inputs, size_t count,
			       enum sm_driver driver);
