/*
 * A function's instructions. They are decoded first, and become locations of a profile of their
 * own. That is named like any other, so an instruction has just the lines that a sample would have.
 */
#pragma once

#include "listing/image.h"
#include "listing/sources.h"
#include "listing/subjects.h"

/* What the disassemblies of one profile share. */
struct sm_disassembler {
	struct sm_sums *sums;
	struct sm_decoder *decoder;
	struct sm_profile *code;
	struct sm_arena *arena;
	const struct sm_convert_opts *opts; /* that the profile was made with */
};

/* What is known of an instruction until it has its lines and values. */
struct sm_pending_instruction {
	uint32_t group_plus_one;
	uint32_t location, callee;	 /* in `code`, or 0 */
	const struct sm_member *sampled; /* one at this instruction, or NULL */
	bool is_own; /* it is in the function's own body, and not in one that it was inlined in */
};

/* In step with the listing's instructions. All zeros is an empty one. */
struct sm_disassembly {
	SM_VEC_FIELDS(struct sm_pending_instruction);
};

/*
 * Decodes each function that has a location of the subject. `mapping` is one of its file in `code`.
 * Without an `image`, only the sampled addresses are listed.
 */
struct sm_error *sm_disassemble(const struct sm_disassembler *disassembler,
				const struct sm_subject *subject, struct sm_image *image,
				uint32_t mapping, struct sm_listing *listing,
				struct sm_disassembly *ret);
