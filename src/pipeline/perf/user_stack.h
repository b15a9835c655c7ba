/* The user part of a stack, for samples that carry registers. One for each thread. */
#pragma once

#include "unwind/snapshot.h"
#include <stackmill/profile.h>

/* What the threads that read one recording share. */
struct sm_unwinding {
	struct sm_unwind_tables *tables;
	enum sm_family family;
};

/* `shared` is to be set; the rest start as zeros. */
struct sm_user_stack {
	const struct sm_unwinding *shared;
	struct sm_unwinder *unwinder; /* made on first use */

	/* Of the latest sample. The first address is where the thread was interrupted. */
	SM_VEC(uint64_t) addresses;
	bool ends_with_chain; /* whose depth the kernel limits */
	bool is_truncated;
	enum sm_stat reason;
};

void sm_user_stack_free(struct sm_user_stack *stack);

/*
 * `chain` is the user part of the sample's call chain, without its marker, and may be empty. Gives
 * no addresses if the registers add nothing to it.
 */
struct sm_error *sm_user_stack_build(struct sm_user_stack *stack, struct sm_space space,
				     const struct sm_perf_sample *sample, struct sm_words chain);
