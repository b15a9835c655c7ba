#include "input/live/merge.h"

#include "base/heap.h"

/* A CPU can be held up between stamping a record and publishing it, above all a virtual one. */
#define SLACK (100 * SM_MILLISECOND)

static bool is_before(const struct sm_queued_record *a, const struct sm_queued_record *b)
{
	return sm_instant_before(a->when, b->when);
}

static void release(struct sm_merge *merge, struct sm_round *round)
{
	if (round && !--round->references)
		sm_pump_give_back(merge->pump, round);
}

void sm_merge_free(struct sm_merge *merge)
{
	release(merge, merge->current);
	sm_for_each(queued, &merge->queue)
		release(merge, queued->round);
	sm_vec_free(&merge->queue);
}

static struct sm_error *enqueue(struct sm_merge *merge, struct sm_round *round)
{
	for (size_t at = 0; at < round->records.count;) {
		uint8_t *data = round->records.items + at;
		struct sm_record record = sm_record_at(data);
		struct sm_queued_record queued = { { sm_stamp_of(&record).time, merge->ordinal++ },
						   data,
						   round };
		SM_TRY_ALLOC(sm_heap_push(&merge->queue, queued, is_before));
		round->references++;
		at += record.size;
	}
	return NULL;
}

struct sm_error *sm_merge_advance(struct sm_merge *merge)
{
	struct sm_round *round;
	SM_TRY(sm_pump_take(merge->pump, &round));
	merge->horizon = round->is_last ? round->time : round->time - SM_MIN(SLACK, round->time);
	merge->is_complete = round->is_last;
	merge->dropped += round->dropped;
	merge->lost_in_all = round->lost_in_all;
	round->references = 1;
	struct sm_error *err = enqueue(merge, round);
	release(merge, round);
	return err;
}

uint8_t *sm_merge_next(struct sm_merge *merge, uint64_t limit)
{
	release(merge, sm_take(merge->current));
	if (!merge->queue.count || merge->queue.items[0].when.time >= limit)
		return NULL;
	struct sm_queued_record earliest = sm_heap_pop(&merge->queue, is_before);
	merge->current = earliest.round;
	return earliest.data;
}
