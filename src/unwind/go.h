/*
 * Rules from the frame sizes in Go's own table. Go makes its .debug_frame from the same sizes, but
 * that does not tell which functions change stacks, are roots, or are entered without a call.
 */
#pragma once

#include "symbols/go/table.h"
#include "unwind/arch.h"

enum sm_go_frame_kind {
	SM_GO_FRAME_UNKNOWN, /* not Go's code */
	SM_GO_FRAME_ROOT,
	SM_GO_FRAME_PLAIN,
	SM_GO_FRAME_SWITCH,   /* its caller may be on another stack, so its rule may not hold */
	SM_GO_FRAME_DEAD_END, /* the same, and nothing leads there */
};

struct sm_go_frame {
	enum sm_go_frame_kind kind;
	uint32_t offset; /* of the address, in its function */
	struct sm_rule_draft draft;
};

void sm_go_frame_at(const struct sm_go_table *table, const struct sm_arch *arch,
		    const struct sm_code *code, bool interrupted, struct sm_go_frame *ret);
