#include "input/perf/framer.h"

#include "base/limits.h"

enum { WINDOW_SIZE = 256 << 10 };

static size_t available(const struct sm_window *window)
{
	return window->end - window->position;
}

/* A full window holds the start of a private record, so it grows only as real bytes arrive. */
static struct sm_error *make_room(struct sm_window *window)
{
	window->end = available(window);
	if (window->end)
		memmove(window->data, window->data + window->position, window->end);
	window->position = 0;
	if (window->end < window->size)
		return NULL;
	size_t size = SM_MAX(2 * window->size, (size_t)WINDOW_SIZE);
	uint8_t *data = realloc(window->data, size);
	SM_TRY_ALLOC(data);
	window->data = data;
	window->size = size;
	return NULL;
}

struct sm_error *sm_framer_start(struct sm_framer *framer, struct sm_source *source,
				 struct sm_perf_layout layout, bool swap)
{
	sm_framer_free(framer);
	*framer = (struct sm_framer){
		.source = source, .layout = layout, .swap = swap, .offset = layout.start
	};
	return make_room(&framer->stored);
}

void sm_framer_free(struct sm_framer *framer)
{
	free(framer->stored.data);
	free(framer->unpacked.data);
	sm_vec_free(&framer->tracing_data);
	sm_zstd_free(&framer->zstd);
}

static struct sm_error *refill(struct sm_framer *framer)
{
	struct sm_window *window = &framer->stored;
	SM_TRY(make_room(window));
	uint64_t from = framer->offset + window->end;
	uint64_t left = from < framer->layout.end ? framer->layout.end - from : 0;
	size_t got;
	SM_TRY(sm_source_read(framer->source, from, window->data + window->end,
			      SM_MIN(left, window->size - window->end), &got));
	window->end += got;
	return NULL;
}

/* Whether the window holds a whole record, or one with an impossible size. */
static bool peek(const struct sm_window *window, struct sm_record *ret)
{
	if (available(window) < SM_RECORD_HEADER_SIZE)
		return false;
	sm_record_read_header(ret, window->data + window->position);
	if (sm_unlikely(ret->type >= SM_RECORD_FIRST_PRIVATE_TYPE))
		ret->size |= (uint32_t)ret->misc << 16;
	return ret->size <= available(window) || ret->size > SM_LARGEST_RECORD;
}

static bool has_impossible_size(const struct sm_record *record)
{
	return record->size < SM_RECORD_HEADER_SIZE || record->size > SM_LARGEST_RECORD;
}

static struct sm_error *impossible_size(const struct sm_record *record)
{
	SM_TRY(sm_check_limit(record->file, record->offset, "the size of this record", record->size,
			      SM_LARGEST_RECORD));
	return sm_error_bad_data(
		record->file, record->offset,
		"the data is damaged: a record of type %u gives its size as %u bytes", record->type,
		record->size);
}

static struct sm_error *end_of_data(struct sm_framer *framer, struct sm_record *ret)
{
	ret->data = NULL;
	framer->cut |= available(&framer->stored) || available(&framer->unpacked);
	if (!framer->cut || framer->layout.end == UINT64_MAX || !available(&framer->stored))
		return NULL;
	/* The file is whole, so a size must be wrong, here or earlier. */
	return sm_error_bad_data(
		ret->file, ret->offset,
		"the data is damaged or was cut while being read: a record runs past its end");
}

/* perf cannot read a rewritten recording of tracepoints without their formats. */
static struct sm_error *keep_tracing_data(struct sm_framer *framer, uint64_t size)
{
	struct sm_window *window = &framer->stored;
	framer->tracing_data.count = 0;
	while (size) {
		if (!available(window))
			SM_TRY(refill(framer));
		size_t piece = SM_MIN(size, available(window));
		if (!piece)
			break;
		SM_TRY_ALLOC(sm_vec_append(&framer->tracing_data, window->data + window->position,
					   piece));
		window->position += piece;
		framer->offset += piece;
		size -= piece;
	}
	framer->cut |= size != 0;
	return NULL;
}

/* Two kinds of record are followed by bytes that their size leaves out. */
static struct sm_error *skip_payload(struct sm_framer *framer, struct sm_record *record)
{
	struct sm_cursor body = sm_record_body(record);
	uint64_t size = 0;
	if (record->type == SM_RECORD_AUXTRACE)
		size = sm_cursor_u64(&body);
	else if (record->type == SM_RECORD_TRACING_DATA && record->size <= 16)
		size = sm_cursor_u32(
			&body); /* a larger one is simpleperf's, with its data inside */
	SM_TRY(sm_record_check(record, &body,
			       record->type == SM_RECORD_AUXTRACE ? "AUXTRACE" : "TRACING_DATA"));

	if (record->type == SM_RECORD_TRACING_DATA && size && framer->layout.end == UINT64_MAX) {
		SM_TRY(sm_check_limit(record->file, record->offset, "the size of the tracing data",
				      size, SM_LARGEST_RECORD));
		record->data = memcpy(framer->tracing_record, record->data, record->size);
		return keep_tracing_data(framer, size);
	}

	framer->offset = sm_saturating_add(framer->offset, size);
	if (framer->offset > framer->layout.end)
		return sm_error_bad_data(
			record->file, record->offset,
			"the data is damaged: this record's payload runs past its end");
	if (size <= available(&framer->stored)) {
		framer->stored.position += size;
		return NULL;
	}
	/* Reading its last byte shows whether the payload is whole. */
	uint8_t last;
	size_t got;
	framer->stored.position = framer->stored.end;
	SM_TRY(sm_source_read(framer->source, framer->offset - 1, &last, 1, &got));
	framer->cut |= !got;
	return NULL;
}

static struct sm_error *start_unpacking(struct sm_framer *framer, const struct sm_record *record)
{
	struct sm_cursor body = sm_record_body(record);
	uint64_t size = record->type == SM_RECORD_COMPRESSED2 ? sm_cursor_u64(&body)
							      : sm_cursor_left(&body);
	const uint8_t *data = sm_cursor_take(&body, size);
	SM_TRY(sm_record_check(record, &body, "COMPRESSED"));
	framer->packed = (ZSTD_inBuffer){ .src = data, .size = size };
	framer->packed_offset = record->offset;
	framer->unpacking = true;
	return NULL;
}

/* Gives the next inner record, or ends `unpacking` if that needs another compressed one. */
static struct sm_error *next_unpacked(struct sm_framer *framer, struct sm_record *ret)
{
	struct sm_window *window = &framer->unpacked;
	ret->offset = framer->packed_offset;
	while (!peek(window, ret)) {
		SM_TRY(make_room(window));
		ZSTD_outBuffer out = { window->data, window->size, window->end };
		SM_TRY(sm_zstd_step(&framer->zstd, &framer->packed, &out, ret->file, ret->offset,
				    "this compressed record"));
		if (out.pos == window->end && framer->packed.pos == framer->packed.size) {
			framer->unpacking = false;
			return NULL;
		}
		window->end = out.pos;
	}
	if (has_impossible_size(ret))
		return impossible_size(ret);
	window->position += ret->size;
	return NULL;
}

static struct sm_error *next_stored(struct sm_framer *framer, struct sm_record *ret)
{
	struct sm_window *window = &framer->stored;
	ret->offset = framer->offset;
	while (sm_unlikely(!peek(window, ret))) {
		size_t before = available(window);
		SM_TRY(refill(framer));
		if (available(window) == before)
			return end_of_data(framer, ret);
	}
	if (sm_unlikely(has_impossible_size(ret))) {
		/* A machine that went down leaves zeros where the last writes should be. */
		bool zeros = !ret->type && !ret->size && framer->layout.unfinished;
		return zeros ? end_of_data(framer, ret) : impossible_size(ret);
	}
	window->position += ret->size;
	framer->offset += ret->size;
	return sm_unlikely(ret->type >= SM_RECORD_FIRST_USER_TYPE) ? skip_payload(framer, ret)
								   : NULL;
}

struct sm_error *sm_framer_next(struct sm_framer *framer, struct sm_source **home,
				struct sm_record *ret)
{
	ret->file = framer->source->name;
	ret->swap = framer->swap;
	for (;;) {
		if (framer->unpacking) {
			*home = NULL;
			SM_TRY(next_unpacked(framer, ret));
			if (framer->unpacking)
				return NULL;
		}
		*home = framer->source->seekable ? framer->source : NULL;
		SM_TRY(next_stored(framer, ret));
		if (!ret->data ||
		    (ret->type != SM_RECORD_COMPRESSED && ret->type != SM_RECORD_COMPRESSED2))
			return NULL;
		SM_TRY(start_unpacking(framer, ret));
	}
}
