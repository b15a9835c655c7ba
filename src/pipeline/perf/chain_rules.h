/* What the entries of a call chain mean. Building a stack and rewriting a chain both go by this. */
#pragma once

#include "record/sample.h"
#include <stackmill/profile.h>

/* of the sysctl kernel.perf_event_max_stack */
enum { SM_DEFAULT_MAX_STACK = 127 };

static inline enum sm_cpu_mode sm_mode_after(uint64_t marker, enum sm_cpu_mode mode)
{
	switch (marker) {
	case SM_CONTEXT_KERNEL:
		return SM_MODE_KERNEL;
	case SM_CONTEXT_USER:
		return SM_MODE_USER;
	case SM_CONTEXT_HYPERVISOR:
		return SM_MODE_HYPERVISOR;
	case SM_CONTEXT_GUEST_KERNEL:
		return SM_MODE_GUEST_KERNEL;
	case SM_CONTEXT_GUEST_USER:
		return SM_MODE_GUEST_USER;
	default:
		return mode;
	}
}

/* Cuts the user part off the chain, and gives it without its marker. */
static inline struct sm_words sm_take_user_part(struct sm_words *chain)
{
	struct sm_words user = { .swap = chain->swap };
	for (uint32_t i = 0; i < chain->count; i++) {
		if (sm_word(*chain, i) != SM_CONTEXT_USER)
			continue;
		user.data = chain->data + (i + 1) * sizeof(uint64_t);
		while (i + 1 + user.count < chain->count &&
		       sm_word(user, user.count) < SM_CONTEXT_LOWEST)
			user.count++;
		chain->count = i;
		break;
	}
	return user;
}

/* Only in call-stack mode are the sources of branches the callers. Otherwise they are history. */
static inline bool sm_branches_are_calls(const struct sm_perf_sample *sample)
{
	return sample->id.event->branch_type & SM_BRANCH_CALL_STACK && sample->branches.count;
}

/* A kernel thread has no user registers, and those beside a guest's sample are its host's. */
static inline bool sm_stack_comes_from_registers(const struct sm_perf_sample *sample)
{
	struct sm_words chain = sample->chain;
	if (sample->id.event->chain_is_adjusted &&
	    (!sample->stack_size || sm_take_user_part(&chain).count > 1))
		return false;
	return sample->regs.count && !sm_chain_is_deferred(sample->chain) &&
	       !sm_branches_are_calls(sample) &&
	       (sample->mode == SM_MODE_USER || sample->mode == SM_MODE_KERNEL);
}

/* A chain of just this many addresses was cut off by the kernel. */
static inline size_t sm_depth_limit(const struct sm_event *event)
{
	if (event->chain_is_adjusted && sm_event_copies_stack(event))
		return SIZE_MAX;
	return event->max_stack ? event->max_stack : SM_DEFAULT_MAX_STACK;
}

/* The reasons for a truncated stack are in the same order in both. */
enum { SM_STAT_OF_CHAIN_END = SM_STAT_TRUNCATED_COPY_TOO_SMALL - SM_CHAIN_COPY_TOO_SMALL };
_Static_assert(SM_CHAIN_DEPTH_LIMIT + SM_STAT_OF_CHAIN_END == SM_STAT_TRUNCATED_DEPTH_LIMIT,
	       "in step");
