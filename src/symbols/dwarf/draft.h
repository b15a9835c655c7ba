/* The share of an index that one batch of units yields. Its numbers count from its own start. */
#pragma once

#include "symbols/dwarf/index.h"
#include "symbols/dwarf/ranges.h"

struct sm_line_spans {
	SM_VEC_FIELDS(struct sm_line_span);
};

struct sm_draft_label {
	struct sm_text text; /* its `chars` are NULL for none */
	uint32_t hash, start_line;
};

/* All zeros is an empty one. */
struct sm_index_draft {
	SM_VEC(struct sm_line_unit) units;
	SM_VEC(struct sm_draft_label) labels;
	struct sm_line_spans spans; /* the first counts, but damage counts last */
	struct sm_bytes records;
	struct sm_code_ranges sequences;
	struct sm_arena arena; /* for text that would not last until the draft is merged */
};

static inline void sm_index_draft_free(struct sm_index_draft *draft)
{
	sm_vec_free(&draft->units);
	sm_vec_free(&draft->labels);
	sm_vec_free(&draft->spans);
	sm_vec_free(&draft->records);
	sm_vec_free(&draft->sequences);
	sm_arena_free(&draft->arena);
}

/* Keeps the room. */
static inline void sm_index_draft_clear(struct sm_index_draft *draft)
{
	draft->units.count = draft->labels.count = draft->spans.count = 0;
	draft->records.count = draft->sequences.count = 0;
	sm_arena_free(&draft->arena);
}

/* The offset that a record of the last unit would get now, as a span has it. */
static inline uint64_t sm_index_draft_position(const struct sm_index_draft *draft)
{
	return draft->records.count - sm_vec_last(&draft->units)->first_record + 1;
}
