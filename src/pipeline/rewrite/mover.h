/*
 * Going through the addresses of a sample, each in the mapping that a profile would find for it. In
 * a survey this notes what is touched; afterwards it gives the new addresses.
 */
#pragma once

#include "pipeline/rewrite/jit_names.h"
#include "pipeline/rewrite/unwound_chain.h"
#include "process/machine.h"

enum { SM_MOVER_BITS = 15 };

struct sm_moved_address {
	uint64_t real, moved;
	uint32_t version; /* of its space */
	bool is_mapped;
};

/* Set the first group of members, and leave the rest zero. */
struct sm_mover {
	const struct sm_profile *profile;
	struct sm_layout *layout;
	struct sm_jit_names *jit_names; /* NULL unless they are kept */
	bool surveys;

	struct sm_error *error; /* the first failure, for the owner to take */
	struct sm_moved_address cache[1 << SM_MOVER_BITS];
};

uint64_t sm_move_address(struct sm_mover *mover, const struct sm_view *view, enum sm_cpu_mode mode,
			 uint64_t address);

/* `mode` is that of the entries before the first marker. */
void sm_move_chain(struct sm_mover *mover, const struct sm_view *view, const struct sm_event *event,
		   enum sm_cpu_mode mode, struct sm_chain *chain);

void sm_move_branches(struct sm_mover *mover, const struct sm_view *view,
		      struct sm_chain *branches);
