/* The phrases with which tables and listings state values. */
#pragma once

#include "base/print.h"
#include "profile/view.h"

/* A line: "cpu-clock: 2.50 s in all". */
void sm_put_whole(struct sm_packer *out, const struct sm_value_view *view, uint64_t whole);

/* "self 1.00 s (40.00%), total 1.25 s (50.00%)". `whole` is not 0. */
void sm_put_self_and_total(struct sm_packer *out, const struct sm_value_view *view, uint64_t self,
			   uint64_t total, uint64_t whole);
