/*
 * From registers and a copy of the stack to the addresses of a thread's frames. Each thread has an
 * unwinder of its own, which takes a table's lock only for a site that it has not seen.
 */
#pragma once

#include "process/space.h"
#include "unwind/state.h"
#include "unwind/tables.h"

enum sm_ending {
	SM_END_ROOT,
	SM_END_COPY_TOO_SMALL,
	SM_END_BINARY_MISSING,
	SM_END_NO_RULE,
	SM_END_BAD_STACK, /* it loops, leads to no code, or goes on where the kernel did not copy */
	SM_END_SWITCH,	  /* at a function that is known to change stacks */
};

/* The thread at the time of a sample. Its program counter and stack pointer must be known. */
struct sm_snapshot {
	const struct sm_arch *arch;
	struct sm_space space;
	struct sm_state state;
};

/* Lasts until the unwinder's next use. */
struct sm_unwound {
	/* Leaf first, and at least one. Those of callers lie inside their call instructions. */
	const uint64_t *addresses;
	size_t count;
	enum sm_ending ending;
};

struct sm_unwinder;

/* NULL without memory. */
struct sm_unwinder *sm_unwinder_new(const struct sm_unwind_tables *tables);
void sm_unwinder_free(struct sm_unwinder *unwinder);

/* Uses up the snapshot's registers. Fails only without memory. */
struct sm_error *sm_unwind(struct sm_unwinder *unwinder, struct sm_snapshot *snapshot,
			   struct sm_unwound *ret);

/*
 * The return address, if the interrupted function still has it in the link register; else 0. A
 * chain of frame pointers skips that caller. Needs no stack.
 */
struct sm_error *sm_unwind_link_register(struct sm_unwinder *unwinder, struct sm_snapshot *snapshot,
					 uint64_t *ret);
