#include "input/perf/framer.h"

#include "base/resync.h"

enum { WINDOW_SIZE = 256 << 10 };

static const char stray_text[] =
	"text among the records, as when `perf record -o -` shares its output with messages";

struct sm_error *sm_framer_start(struct sm_framer *framer, struct sm_source *source,
				 struct sm_perf_layout layout, struct sm_recording *recording)
{
	sm_framer_free(framer);
	*framer = (struct sm_framer){
		.source = source,
		.layout = layout,
		.damage = &recording->damage,
		.shapes = { &recording->events, recording->swap },
		.awaits_events = layout.is_pipe,
		.offset = layout.start,
		.compressed = { &framer->shapes, &recording->damage },
	};
	if (layout.preamble)
		sm_note_hole(framer->damage, (struct sm_hole){ source->name, stray_text, 0,
							       layout.preamble, true });
	return sm_window_make_room(&framer->stored, WINDOW_SIZE);
}

void sm_framer_free(struct sm_framer *framer)
{
	free(framer->stored.data);
	sm_compressed_free(&framer->compressed);
	sm_vec_free(&framer->tracing_data);
}

static size_t available(const struct sm_framer *framer)
{
	return sm_window_left(&framer->stored);
}

static const uint8_t *here(const struct sm_framer *framer)
{
	return framer->stored.data + framer->stored.position;
}

static void advance(struct sm_framer *framer, size_t size)
{
	framer->stored.position += size;
	framer->offset += size;
}

static bool knows_its_end(const struct sm_framer *framer)
{
	return framer->layout.end != UINT64_MAX;
}

static struct sm_error *refill(struct sm_framer *framer)
{
	struct sm_window *window = &framer->stored;
	SM_TRY(sm_window_make_room(window, WINDOW_SIZE));
	uint64_t from = framer->offset + window->end;
	uint64_t left = from < framer->layout.end ? framer->layout.end - from : 0;
	size_t room = window->size - window->end, got;
	SM_TRY(sm_source_read(framer->source, from, window->data + window->end, SM_MIN(left, room),
			      &got));
	window->end += got;
	framer->drained = got < room;
	if (knows_its_end(framer) && got < SM_MIN(left, room))
		return sm_error_bad_data(framer->source->name, from + got,
					 "the file was cut while it was being read");
	return NULL;
}

/* Brings `size` bytes into the window, if the data has them. */
static inline struct sm_error *fill(struct sm_framer *framer, size_t size)
{
	while (sm_unlikely(available(framer) < size) && !framer->drained)
		SM_TRY(refill(framer));
	return NULL;
}

/* perf cannot read a rewritten recording of tracepoints without their formats. */
static struct sm_error *keep_tracing_data(struct sm_framer *framer, uint64_t size)
{
	framer->tracing_data.count = 0;
	while (size) {
		SM_TRY(fill(framer, 1));
		size_t piece = SM_MIN(size, available(framer));
		if (!piece)
			break;
		SM_TRY_ALLOC(sm_vec_append(&framer->tracing_data, here(framer), piece));
		advance(framer, piece);
		size -= piece;
	}
	framer->cut |= size != 0;
	return NULL;
}

/* Two kinds of record are followed by bytes that their size leaves out. */
static uint64_t payload_size(const struct sm_record *record)
{
	struct sm_cursor body = sm_record_body(record);
	if (record->type == SM_RECORD_AUXTRACE)
		return sm_cursor_u64(&body);
	/* A larger one is simpleperf's, with its data inside. */
	return record->type == SM_RECORD_TRACING_DATA && record->size <= 16 ? sm_cursor_u32(&body)
									    : 0;
}

static struct sm_error *skip_payload(struct sm_framer *framer, struct sm_record *record,
				     uint64_t size)
{
	if (record->type == SM_RECORD_TRACING_DATA && !knows_its_end(framer)) {
		SM_TRY(sm_check_limit(record->file, record->offset, "the size of the tracing data",
				      size, SM_LARGEST_RECORD));
		record->data = memcpy(framer->tracing_record, record->data, record->size);
		return keep_tracing_data(framer, size);
	}
	if (size <= available(framer)) {
		advance(framer, size);
		return NULL;
	}
	/* Reading its last byte shows whether the payload is whole. */
	uint8_t last;
	size_t got;
	framer->offset = sm_saturating_add(framer->offset, size);
	framer->stored.position = framer->stored.end;
	SM_TRY(sm_source_read(framer->source, framer->offset - 1, &last, 1, &got));
	framer->cut |= !got;
	return NULL;
}

/* Only a stream can have text put into it. In a file, text has taken the place of records. */
static size_t text_at(const struct sm_framer *framer, size_t distance)
{
	return framer->layout.is_pipe
		       ? sm_stray_text_length(&framer->shapes, here(framer) + distance,
					      available(framer) - distance)
		       : 0;
}

/* Whether a record is whole, although no other follows it. This may move the window. */
static struct sm_error *stands_alone(struct sm_framer *framer, struct sm_record *record, bool *ret)
{
	SM_TRY(fill(framer, (size_t)record->size + SM_RESYNC_REACH));
	record->data = here(framer);
	const uint8_t *end = record->data + record->size;
	size_t left = available(framer) - record->size;
	if (left < SM_RECORD_HEADER_SIZE)
		*ret = !left || !knows_its_end(framer);
	else if (framer->layout.unfinished)
		/* A machine that went down leaves zeros, in whole words, for its last writes. */
		*ret = !*end && memcmp(end, end + 1, left - 1) == 0 &&
		       sm_load_u64(end - sizeof(uint64_t), false);
	else
		*ret = text_at(framer, record->size) && !sm_ends_in_text(record);
	return NULL;
}

static struct sm_error *note_hole(struct sm_framer *framer, uint64_t start, const char *cause)
{
	if (framer->awaits_events)
		return sm_error_bad_data(
			framer->source->name, start,
			"the data is damaged where it describes its events, so no sample can be trusted");
	sm_note_hole(framer->damage, (struct sm_hole){ framer->source->name, cause, start,
						       framer->offset - start });
	sm_compressed_lose(&framer->compressed);
	return NULL;
}

/* Steps over what is no whole record. `may_be_cut` is for one that only lacks its end. */
static struct sm_error *recover(struct sm_framer *framer, bool may_be_cut)
{
	uint64_t start = framer->offset;
	SM_TRY(fill(framer, SM_RESYNC_REACH));
	size_t text = text_at(framer, 0);
	if (text) {
		sm_note_hole(framer->damage, (struct sm_hole){ framer->source->name, stray_text,
							       start, text, true });
		advance(framer, text);
		return NULL;
	}
	advance(framer, 1);
	bool found = false;
	while (!found && (available(framer) || !framer->drained)) {
		SM_TRY(fill(framer, SM_RESYNC_REACH + 1));
		struct sm_cursor bytes = { here(framer), .len = available(framer) };
		found = sm_find_records(&bytes, framer->drained, sm_probe_record, &framer->shapes);
		advance(framer, bytes.pos);
	}
	if (found || !may_be_cut || knows_its_end(framer))
		return note_hole(framer, start, "no whole record is there");
	framer->cut = true;
	framer->offset = start;
	return NULL;
}

static void end_data(struct sm_framer *framer, struct sm_record *ret)
{
	ret->data = NULL;
	if (sm_compressed_is_settled(&framer->compressed))
		return;
	/* Its last block waits for bytes that a whole file would have. */
	if (framer->cut || framer->layout.unfinished || framer->layout.cut || framer->source->cut)
		framer->cut = true;
	else
		sm_note_hole(framer->damage, framer->compressed.owed);
	sm_compressed_lose(&framer->compressed);
}

enum verdict { WHOLE, DAMAGED, UNENDED };

/* Looks at the record that the window starts with. */
static struct sm_error *examine(struct sm_framer *framer, struct sm_record *record,
				enum verdict *ret)
{
	*ret = UNENDED;
	if (available(framer) < SM_RECORD_HEADER_SIZE)
		return NULL;
	if (sm_unlikely(!sm_read_record_head(record, here(framer)))) {
		*ret = DAMAGED;
		return NULL;
	}
	size_t with_next = (size_t)record->size + SM_RECORD_HEADER_SIZE;
	SM_TRY(fill(framer, with_next));
	record->data = here(framer);
	if (available(framer) < record->size)
		return NULL;

	struct sm_record next = { .swap = record->swap };
	uint64_t payload = payload_size(record);
	bool is_whole = sm_fields_fit(&framer->shapes, record);
	if (sm_unlikely(payload))
		is_whole &= payload <= framer->layout.end - framer->offset - record->size;
	else if (is_whole && (available(framer) < with_next ||
			      !sm_read_record_head(&next, record->data + record->size)))
		SM_TRY(stands_alone(framer, record, &is_whole));
	*ret = is_whole ? WHOLE : DAMAGED;
	return NULL;
}

static struct sm_error *next_stored(struct sm_framer *framer, struct sm_record *ret)
{
	for (enum verdict verdict;;) {
		ret->offset = framer->offset;
		SM_TRY(fill(framer, SM_RECORD_HEADER_SIZE));
		if (sm_unlikely(!available(framer))) {
			end_data(framer, ret);
			return NULL;
		}
		SM_TRY(examine(framer, ret, &verdict));
		if (sm_likely(verdict == WHOLE))
			break;
		SM_TRY(recover(framer, verdict == UNENDED));
	}
	advance(framer, ret->size);
	if (sm_unlikely(framer->awaits_events))
		framer->awaits_events =
			ret->type == SM_RECORD_ATTR || !framer->shapes.events->count;
	uint64_t payload = payload_size(ret);
	return sm_unlikely(payload) ? skip_payload(framer, ret, payload) : NULL;
}

/* Out of line, so that the usual way does not pay for its registers. */
__attribute__((noinline)) static struct sm_error *
next_of_any_kind(struct sm_framer *framer, struct sm_source **home, struct sm_record *ret)
{
	for (;;) {
		if (framer->compressed.has_more) {
			*home = NULL;
			SM_TRY(sm_compressed_next(&framer->compressed, ret));
			if (framer->compressed.has_more)
				return NULL;
		}
		*home = framer->source->seekable ? framer->source : NULL;
		SM_TRY(next_stored(framer, ret));
		if (!ret->data ||
		    (ret->type != SM_RECORD_COMPRESSED && ret->type != SM_RECORD_COMPRESSED2))
			return NULL;
		sm_compressed_add(&framer->compressed, ret);
	}
}

/* What next_stored() comes to for most records, in few steps. */
static inline bool has_plain_sample(const struct sm_framer *framer, struct sm_record *ret)
{
	struct sm_record next = { .swap = ret->swap };
	if (framer->compressed.has_more || available(framer) < SM_RECORD_HEADER_SIZE)
		return false;
	sm_record_read_header(ret, here(framer));
	return available(framer) - SM_RECORD_HEADER_SIZE >= ret->size &&
	       sm_is_plain_sample(&framer->shapes, ret) &&
	       sm_read_record_head(&next, ret->data + ret->size);
}

struct sm_error *sm_framer_next(struct sm_framer *framer, struct sm_source **home,
				struct sm_record *ret)
{
	ret->file = framer->source->name;
	ret->swap = framer->shapes.swap;
	if (!has_plain_sample(framer, ret))
		return next_of_any_kind(framer, home, ret);
	*home = framer->source->seekable ? framer->source : NULL;
	ret->offset = framer->offset;
	advance(framer, ret->size);
	return NULL;
}
