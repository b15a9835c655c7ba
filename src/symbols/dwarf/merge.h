/* Joining drafts into an index. */
#pragma once

#include "symbols/dwarf/draft.h"

/* All zeros is an empty one. */
struct sm_index_merger {
	struct sm_line_spans spans;
	struct sm_code_ranges sequences;
	SM_VEC(struct sm_line_unit) units;
	SM_VEC(struct sm_line_label) labels;
	struct sm_bytes records, strings;
	struct sm_index string_offsets;
	bool overflowed; /* its 32-bit numbers; it then takes nothing more */
};

/* Leaves it empty. */
void sm_index_merger_free(struct sm_index_merger *merger);

/* Where drafts describe the same code, the one that was added first counts. */
struct sm_error *sm_index_merger_add(struct sm_index_merger *merger,
				     const struct sm_index_draft *draft);

/* Moves what it has into `ret`. It must still be freed. */
struct sm_error *sm_index_merger_finish(struct sm_index_merger *merger, struct sm_line_index *ret);
