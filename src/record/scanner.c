#include "record/scanner.h"

#include "base/callbacks.h"
#include "base/heap.h"

enum {
	BLOCK_SIZE = 256 << 10, /* stays in a core's own cache while it is worked on */
	STEP_SIZE = 8 << 20,
	HELD_LIMIT = 64 << 20,
};

/* A record can miss its round by a little, when its CPU is interrupted while writing it. */
#define ROUND_SLACK_NS UINT64_C(100000000)

struct sm_scanner sm_scanner_new(struct sm_record_reader *reader,
				 const struct sm_callbacks *callbacks)
{
	return (struct sm_scanner){
		.reader = reader,
		.callbacks = callbacks,
		.first_sample_time = UINT64_MAX,
	};
}

void sm_scanner_drop_changes(struct sm_scanner *scanner)
{
	sm_for_each(change, &scanner->changes)
		free((void *)change->record.data);
	sm_vec_free(&scanner->changes);
	scanner->drops_changes = true;
}

void sm_scanner_free(struct sm_scanner *scanner)
{
	free(scanner->open.held);
	sm_for_each(block, &scanner->blocks)
		free(block->held);
	sm_scanner_drop_changes(scanner);
	sm_for_each(buffer, &scanner->spare)
		free(*buffer);
	sm_vec_free(&scanner->blocks);
	sm_vec_free(&scanner->spare);
	sm_source_close(scanner->spill);
}

void sm_scanner_release(struct sm_scanner *scanner, struct sm_block *block)
{
	if (!block->held)
		return;
	scanner->held_bytes -= BLOCK_SIZE;
	if (!sm_vec_push(&scanner->spare, block->held))
		free(block->held);
	block->held = NULL;
}

static bool change_before(const struct sm_change *a, const struct sm_change *b)
{
	return sm_instant_before(a->when, b->when);
}

bool sm_scanner_take_change(struct sm_scanner *scanner, uint64_t time, struct sm_change *ret)
{
	if (!scanner->changes.count || scanner->changes.items[0].when.time > time)
		return false;
	*ret = sm_heap_pop(&scanner->changes, change_before);
	return true;
}

static struct sm_error *keep_change(struct sm_scanner *scanner, const struct sm_record *record,
				    struct sm_instant when)
{
	uint8_t *copy = malloc(record->size);
	SM_TRY_ALLOC(copy);
	struct sm_change change = { when, *record };
	change.record.data = memcpy(copy, record->data, record->size);
	if (sm_heap_push(&scanner->changes, change, change_before))
		return NULL;
	free(copy);
	return sm_error_no_memory();
}

static struct sm_error *spill(struct sm_scanner *scanner, struct sm_block *block)
{
	if (!scanner->spill)
		SM_TRY(sm_source_open_temporary(&scanner->spill));
	block->source = scanner->spill;
	block->source_offset = scanner->spill->size;
	SM_TRY(sm_source_append(scanner->spill, block->held, block->size));
	sm_scanner_release(scanner, block);
	return NULL;
}

/* The floor moves only between blocks, so that all the records of one share it. */
static struct sm_error *close_block(struct sm_scanner *scanner)
{
	struct sm_block *block = &scanner->open;
	if (block->held && scanner->held_bytes > HELD_LIMIT)
		SM_TRY(spill(scanner, block));
	SM_TRY_ALLOC(!block->size || sm_vec_push(&scanner->blocks, *block));
	*block = (struct sm_block){ 0 };
	scanner->floor = scanner->next_floor;
	return NULL;
}

static struct sm_error *open_block(struct sm_scanner *scanner, const struct sm_record *record,
				   struct sm_source *home)
{
	SM_TRY(close_block(scanner));
	scanner->open = (struct sm_block){
		.source = home,
		.source_offset = record->offset,
		.swap = record->swap,
		.file = record->file,
		.offset = record->offset,
		.offsets_are_exact = true,
		.first_ordinal = scanner->ordinal,
		.floor = scanner->floor,
		.min_time = UINT64_MAX,
	};
	if (home)
		return NULL;
	scanner->open.held = scanner->spare.count ? scanner->spare.items[--scanner->spare.count]
						  : malloc(BLOCK_SIZE);
	SM_TRY_ALLOC(scanner->open.held);
	scanner->held_bytes += BLOCK_SIZE;
	return NULL;
}

static struct sm_error *add_to_block(struct sm_scanner *scanner, const struct sm_record *record,
				     struct sm_source *home)
{
	struct sm_block *block = &scanner->open;
	bool follows = record->offset == block->offset + block->size;
	if (!block->size || block->size + record->size > BLOCK_SIZE ||
	    record->file != block->file || (!block->held && (home != block->source || !follows)))
		SM_TRY(open_block(scanner, record, home));
	else
		block->offsets_are_exact &= follows;
	if (block->held)
		memcpy(block->held + block->size, record->data, record->size);
	block->size += record->size;
	return NULL;
}

static struct sm_error *note_user_record(struct sm_scanner *scanner, const struct sm_record *record)
{
	struct sm_recording *recording = &scanner->reader->recording;
	struct sm_cursor body = sm_record_body(record);

	if (record->type == SM_RECORD_AUXTRACE)
		scanner->trace_bytes += sm_cursor_u64(&body);
	if (record->type == SM_RECORD_FINISHED_ROUND && !recording->rounds_are_void) {
		if (scanner->latest_of_last_round > ROUND_SLACK_NS)
			scanner->next_floor = scanner->latest_of_last_round - ROUND_SLACK_NS;
		scanner->latest_of_last_round = scanner->latest_time;
	}
	return sm_recording_absorb(recording, record, scanner->callbacks);
}

static struct sm_error *scan_record(struct sm_scanner *scanner, const struct sm_record *record,
				    struct sm_source *home)
{
	/* These can be larger than a block, and matter only to the recording itself. */
	if (sm_unlikely(record->type >= SM_RECORD_FIRST_PRIVATE_TYPE))
		return note_user_record(scanner, record);
	SM_TRY(add_to_block(scanner, record, home));
	struct sm_block *block = &scanner->open;
	const struct sm_events *events = &scanner->reader->recording.events;
	uint64_t time = sm_record_time(events, record);
	struct sm_instant when = { SM_MAX(time, block->floor), scanner->ordinal++ };
	block->min_time = SM_MIN(block->min_time, when.time);
	block->max_time = SM_MAX(block->max_time, when.time);
	scanner->latest_time = SM_MAX(scanner->latest_time, time);

	if (sm_likely(record->type == SM_RECORD_SAMPLE)) {
		time = events->untimed ? sm_sample_time(events, record) : time;
		if (time && time < scanner->first_sample_time)
			scanner->first_sample_time = time;
		return NULL;
	}
	if (record->type >= SM_RECORD_FIRST_USER_TYPE)
		return note_user_record(scanner, record);
	if (!scanner->drops_changes && sm_record_is_change(record->type))
		return keep_change(scanner, record, when);
	return NULL;
}

struct sm_error *sm_scanner_step(struct sm_scanner *scanner)
{
	struct sm_record_reader *reader = scanner->reader;
	const struct sm_recording *recording = &reader->recording;
	for (size_t scanned = 0; scanned < STEP_SIZE && !scanner->done;) {
		struct sm_record record;
		struct sm_source *home;
		SM_TRY(scanner->joiner ? sm_joiner_next(scanner->joiner, reader, &home, &record)
				       : reader->next(reader, &home, &record));
		if (!record.data) {
			scanner->done = true;
			SM_TRY(close_block(scanner));
			SM_TRY(sm_tell_of_damage(&recording->damage, recording->name,
						 scanner->strict, scanner->callbacks));
			break;
		}
		SM_TRY(scan_record(scanner, &record, home));
		scanned += record.size;
		if (reader->recording.is_live &&
		    (record.type == SM_RECORD_FINISHED_ROUND || scanned >= STEP_SIZE)) {
			scanner->next_floor = scanner->latest_time;
			SM_TRY(close_block(scanner));
			break;
		}
	}
	if (scanner->strict)
		SM_TRY(sm_refuse_damage(&recording->damage, recording->name));
	return sm_scanner_progress(scanner);
}

struct sm_error *sm_scanner_progress(const struct sm_scanner *scanner)
{
	uint64_t done, total;
	scanner->reader->progress(scanner->reader, &done, &total);
	return sm_progress(scanner->callbacks, SM_STAGE_READING, done, total);
}
