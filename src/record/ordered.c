#include "record/ordered.h"

#include "base/heap.h"

struct sm_loaded_block {
	struct sm_block block;
	struct sm_bytes buffer;
	struct sm_block_reader reader;
	size_t references; /* one for each of its records that is still to come */
};

static struct sm_instant start_of(const struct sm_block *block)
{
	return (struct sm_instant){ block->min_time, block->first_ordinal };
}

static bool block_before(const struct sm_block *a, const struct sm_block *b)
{
	return sm_instant_before(start_of(a), start_of(b));
}

static bool entry_before(const struct sm_ordered_entry *a, const struct sm_ordered_entry *b)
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
	sm_for_each(entry, &ordered->entries)
		release(ordered, entry->block);
	sm_for_each(block, &ordered->waiting)
		sm_scanner_release(ordered->scanner, block);
	sm_vec_free(&ordered->entries);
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

static struct sm_error *queue_records(struct sm_ordered *ordered, struct sm_loaded_block *loaded)
{
	const struct sm_events *events = &ordered->scanner->stream->recording.events;
	struct sm_block_reader reader;
	SM_TRY(sm_block_open(&loaded->block, &loaded->buffer, &reader));
	loaded->reader = reader;
	while (sm_block_has_more(&reader)) {
		struct sm_ordered_entry entry = { .block = loaded, .position = reader.position };
		struct sm_record record;
		SM_TRY(sm_block_next(&reader, events, &entry.when, &record));
		SM_TRY_ALLOC(sm_heap_push(&ordered->entries, entry, entry_before));
		loaded->references++;
	}
	return NULL;
}

static struct sm_error *load_earliest(struct sm_ordered *ordered)
{
	struct sm_loaded_block *loaded = malloc(sizeof(*loaded));
	SM_TRY_ALLOC(loaded);
	*loaded = (struct sm_loaded_block){ .block = sm_heap_pop(&ordered->waiting, block_before),
					    .references = 1 };
	struct sm_error *err = queue_records(ordered, loaded);
	release(ordered, loaded);
	return err;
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
			ordered->entries.count ? ordered->entries.items[0].when : never;
		struct sm_instant waiting =
			ordered->waiting.count ? start_of(ordered->waiting.items) : never;
		bool idle = !ordered->entries.count && !ordered->waiting.count;
		if (idle && scanner->done) {
			ret->data = NULL;
			return NULL;
		}
		if (idle || !sm_scanner_has_seen(scanner, SM_MIN(loaded.time, waiting.time)))
			SM_TRY(sm_scanner_step(scanner));
		else if (!ordered->entries.count || sm_instant_before(waiting, loaded))
			SM_TRY(load_earliest(ordered));
		else
			break;
	}

	struct sm_ordered_entry entry = sm_heap_pop(&ordered->entries, entry_before);
	ordered->current = entry.block;
	entry.block->reader.position = entry.position;
	SM_TRY(sm_block_next(&entry.block->reader, &scanner->stream->recording.events, when, ret));
	*when = entry.when;
	return NULL;
}
