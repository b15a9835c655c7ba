/* One step from a frame to its caller, by a rule. */
#pragma once

#include "unwind/state.h"

/* Turns the registers into the caller's. `sp` is the stack pointer's number. False without
 * a CFA. */
bool sm_state_apply(struct sm_state *state, const struct sm_rule *rule, unsigned sp);
