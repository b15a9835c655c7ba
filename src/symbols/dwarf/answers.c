#include "symbols/dwarf/answers.h"

#include "base/parallel.h"

enum { LOOKUPS_AT_ONCE = 1024 };

struct piece {
	struct sm_line_frames frames;
	bool failed;
};

struct asking {
	struct sm_line_index index; /* a copy, which no thread changes */
	const struct sm_lookups *lookups;
	struct sm_line_answers *answers;
	SM_VEC(struct piece) pieces; /* by slot */
	bool failed;
};

void sm_line_answers_free(struct sm_line_answers *answers)
{
	sm_vec_free(answers);
	sm_vec_free(&answers->frames);
}

static void free_asking(struct asking *asking)
{
	sm_for_each(piece, &asking->pieces)
		sm_vec_free(&piece->frames);
	sm_vec_free(&asking->pieces);
}

static size_t end_of_piece(const struct asking *asking, struct sm_work work)
{
	return SM_MIN((work.index + 1) * LOOKUPS_AT_ONCE, asking->lookups->count);
}

static struct sm_error *search_piece(void *context, struct sm_work work)
{
	struct asking *asking = context;
	struct piece *piece = &asking->pieces.items[work.slot];
	struct sm_line_index index = asking->index; /* for a `failed` of its own */
	SM_GUARD(sm_line_search_free) struct sm_line_search search = { &index };
	piece->frames.count = 0;
	for (size_t i = work.index * LOOKUPS_AT_ONCE; i < end_of_piece(asking, work); i++)
		SM_TRY(sm_line_search_find(&search, asking->lookups->items[i].address,
					   &piece->frames, &asking->answers->items[i]));
	piece->failed = index.failed;
	return NULL;
}

static struct sm_error *add_piece(void *context, struct sm_work work)
{
	struct asking *asking = context;
	const struct piece *piece = &asking->pieces.items[work.slot];
	struct sm_line_answers *answers = asking->answers;
	asking->failed |= piece->failed;
	for (size_t i = work.index * LOOKUPS_AT_ONCE; i < end_of_piece(asking, work); i++)
		answers->items[i].first_frame += answers->frames.count;
	SM_TRY_ALLOC(sm_vec_append(&answers->frames, piece->frames.items, piece->frames.count));
	return NULL;
}

struct sm_error *sm_line_index_answer(struct sm_line_index *index, const struct sm_lookups *lookups,
				      unsigned threads, struct sm_line_answers *ret)
{
	SM_GUARD(free_asking) struct asking asking = { *index, lookups, ret };
	size_t pieces = (lookups->count + LOOKUPS_AT_ONCE - 1) / LOOKUPS_AT_ONCE;
	ret->count = ret->frames.count = 0;
	SM_TRY_ALLOC(sm_vec_extend(ret, lookups->count) &&
		     sm_vec_fill_to(&asking.pieces, sm_slot_count(threads)));
	SM_TRY(sm_parallel(threads, &(struct sm_job){ pieces, &asking, search_piece, add_piece }));
	index->failed |= asking.failed;
	return NULL;
}
