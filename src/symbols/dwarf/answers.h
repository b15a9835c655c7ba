/* Asking an index about many addresses, on several threads. */
#pragma once

#include "symbols/dwarf/search.h"
#include "symbols/names/lookup.h"

/* Their strings last as long as the index. */
struct sm_line_answers {
	SM_VEC_FIELDS(struct sm_line_answer); /* by lookup */
	struct sm_line_frames frames;
};

void sm_line_answers_free(struct sm_line_answers *answers);

/* Replaces `ret`, which is not to be used if the index has then `failed`. */
struct sm_error *sm_line_index_answer(struct sm_line_index *index, const struct sm_lookups *lookups,
				      unsigned threads, struct sm_line_answers *ret);
