#include "record/ordered.h"

#include "base/heap.h"

struct sm_loaded_block {
	struct sm_block block;
	struct sm_bytes buffer;
	const uint8_t *bytes;
	size_t references; /* one for each of its runs that has not ended */
};

static struct sm_instant start_of(const struct sm_block *block)
{
	return (struct sm_instant){ block->min_time, block->first_ordinal };
}

static bool block_before(const struct sm_block *a, const struct sm_block *b)
{
	return sm_instant_before(start_of(a), start_of(b));
}

static bool run_before(const struct sm_run *a, const struct sm_run *b)
{
	return sm_instant_before(a->when, b->when);
}

static void release(struct sm_ordered *ordered, struct sm_loaded_block *loaded)
{
	if (!loaded || --loaded->references)
		return;
	sm_scanner_release(ordered->scanner, &loaded->block);
	sm_vec_free(&loaded->buffer);
	free(loaded);
}

void sm_ordered_free(struct sm_ordered *ordered)
{
	release(ordered, ordered->current);
	sm_for_each(run, &ordered->runs)
		release(ordered, run->block);
	sm_for_each(block, &ordered->waiting)
		sm_scanner_release(ordered->scanner, block);
	sm_vec_free(&ordered->runs);
	sm_vec_free(&ordered->waiting);
}

static struct sm_error *take_blocks(struct sm_ordered *ordered)
{
	struct sm_scanner *scanner = ordered->scanner;
	for (; scanner->blocks.count; scanner->blocks.count--)
		SM_TRY_ALLOC(sm_heap_push(&ordered->waiting, *sm_vec_last(&scanner->blocks),
					  block_before));
	return NULL;
}

static struct sm_error *queue_run(struct sm_ordered *ordered, struct sm_run run)
{
	SM_TRY_ALLOC(sm_heap_push(&ordered->runs, run, run_before));
	run.block->references++;
	return NULL;
}

static struct sm_error *queue_runs(struct sm_ordered *ordered, struct sm_loaded_block *loaded)
{
	const struct sm_events *events = &ordered->scanner->reader->recording.events;
	struct sm_block_reader reader;
	SM_TRY(sm_block_open(&loaded->block, &loaded->buffer, &reader));
	loaded->bytes = reader.bytes;
	struct sm_run run = { .block = loaded };
	for (uint64_t last_time = 0; sm_block_has_more(&reader); run.end = reader.position) {
		struct sm_instant when;
		struct sm_record record;
		SM_TRY(sm_block_next(&reader, events, &when, &record));
		if (when.time < last_time) {
			SM_TRY(queue_run(ordered, run));
			run.position = run.end;
		}
		run.when = run.position == run.end ? when : run.when;
		last_time = when.time;
	}
	return queue_run(ordered, run);
}

static struct sm_error *load_earliest(struct sm_ordered *ordered)
{
	struct sm_loaded_block *loaded = malloc(sizeof(*loaded));
	SM_TRY_ALLOC(loaded);
	*loaded = (struct sm_loaded_block){ .block = sm_heap_pop(&ordered->waiting, block_before),
					    .references = 1 };
	struct sm_error *err = queue_runs(ordered, loaded);
	release(ordered, loaded);
	return err;
}

static struct sm_error *take_earliest(struct sm_ordered *ordered, struct sm_instant *when,
				      struct sm_record *ret)
{
	const struct sm_events *events = &ordered->scanner->reader->recording.events;
	struct sm_run run = sm_heap_pop(&ordered->runs, run_before);
	struct sm_block_reader reader = { &run.block->block, run.block->bytes, run.position,
					  run.when.ordinal };
	ordered->current = run.block;
	SM_TRY(sm_block_next(&reader, events, when, ret));
	*when = run.when;
	run.position = reader.position;
	if (run.position == run.end)
		return NULL;
	struct sm_record next;
	SM_TRY(sm_block_next(&reader, events, &run.when, &next));
	/* A reader that describes another event can change how times are read. */
	run.when.time = SM_MAX(run.when.time, when->time);
	return queue_run(ordered, run);
}

struct sm_error *sm_ordered_next(struct sm_ordered *ordered, struct sm_instant *when,
				 struct sm_record *ret)
{
	const struct sm_instant never = { UINT64_MAX, UINT64_MAX };
	struct sm_scanner *scanner = ordered->scanner;
	release(ordered, sm_take(ordered->current));

	for (;;) {
		SM_TRY(take_blocks(ordered));
		struct sm_instant loaded =
			ordered->runs.count ? ordered->runs.items[0].when : never;
		struct sm_instant waiting =
			ordered->waiting.count ? start_of(ordered->waiting.items) : never;
		bool idle = !ordered->runs.count && !ordered->waiting.count;
		if (idle && scanner->done) {
			ret->data = NULL;
			return NULL;
		}
		if (idle || !sm_scanner_has_seen(scanner, SM_MIN(loaded.time, waiting.time)))
			SM_TRY(sm_scanner_step(scanner));
		else if (!ordered->runs.count || sm_instant_before(waiting, loaded))
			SM_TRY(load_earliest(ordered));
		else
			return take_earliest(ordered, when, ret);
	}
}
