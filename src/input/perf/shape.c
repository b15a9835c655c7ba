#include "input/perf/shape.h"

enum {
	WORD = sizeof(uint64_t),
	ONE_WORD_FIELDS = SM_SAMPLE_IDENTIFIER | SM_SAMPLE_IP | SM_SAMPLE_TID | SM_SAMPLE_TIME |
			  SM_SAMPLE_ADDR | SM_SAMPLE_ID | SM_SAMPLE_STREAM_ID | SM_SAMPLE_CPU |
			  SM_SAMPLE_PERIOD,
	KNOWN_FIELDS = 2 * SM_SAMPLE_WEIGHT_STRUCT - 1,
};

static const uint8_t smallest_size[] = {
	[SM_RECORD_MMAP] = 40,	       [SM_RECORD_LOST] = 24,	 [SM_RECORD_COMM] = 16,
	[SM_RECORD_EXIT] = 24,	       [SM_RECORD_FORK] = 24,	 [SM_RECORD_MMAP2] = 72,
	[SM_RECORD_LOST_SAMPLES] = 16, [SM_RECORD_KSYMBOL] = 24, [SM_RECORD_CGROUP] = 16,
	[SM_RECORD_AUXTRACE] = 16,
};

/* Up to the call chain's first entry, if there are no counters. */
static size_t fixed_size(const struct sm_event *event)
{
	uint64_t words = event->fields & (ONE_WORD_FIELDS | SM_SAMPLE_CALLCHAIN);
	return SM_RECORD_HEADER_SIZE + WORD * (size_t)__builtin_popcountll(words);
}

static void compare_new_events(struct sm_shapes *shapes)
{
	const struct sm_event *events = shapes->events->items;
	for (; shapes->events_compared < shapes->events->count; shapes->events_compared++) {
		const struct sm_event *event = &events[shapes->events_compared];
		if (event->fields != events->fields || !event->fields ||
		    event->fields & ~(uint64_t)(ONE_WORD_FIELDS | SM_SAMPLE_CALLCHAIN))
			shapes->plain_size = 0;
		else if (event == events)
			shapes->plain_size = (uint32_t)fixed_size(event);
		shapes->has_chain = events->fields & SM_SAMPLE_CALLCHAIN;
	}
}

static const uint8_t *end_of_fields(const struct sm_record *record,
				    const struct sm_perf_sample *sample,
				    const struct sm_sample_rest *rest)
{
	if (rest->aux.data) /* the last of those behind the chain, even if it is empty */
		return rest->aux.data + rest->aux.len;
	struct sm_words last = sample->chain.data ? sample->chain : rest->reading;
	return last.data ? last.data + (size_t)WORD * last.count
			 : record->data + fixed_size(sample->id.event);
}

/* A word size and a further flag or two, where damage would have any bits. */
static bool is_newer_abi(uint64_t abi)
{
	uint64_t size = abi & (SM_REGS_ABI_32 | SM_REGS_ABI_64);
	return __builtin_popcountll(size) == 1 && abi != size && __builtin_popcountll(abi) <= 3;
}

static bool decodes_well(struct sm_shapes *shapes, const struct sm_event *event,
			 const struct sm_record *record)
{
	struct sm_perf_sample sample;
	struct sm_sample_rest rest;
	struct sm_error *err = sm_decode_whole_sample(event, record, &sample, &rest);
	if (err) {
		sm_error_free(err);
		/* Then the decoder's own error is the one to give. */
		return (event->fields & SM_SAMPLE_READ && event->read_fields > SM_READ_KNOWN) ||
		       is_newer_abi(sample.regs_abi) || is_newer_abi(rest.intr_abi);
	}
	if (event->fields & ~(uint64_t)KNOWN_FIELDS)
		return true;
	if (record->data + record->size - end_of_fields(record, &sample, &rest) < WORD)
		return shapes->samples_are_tight = true;
	/* A zeroed count leaves room over, but so would a recorder that pads all its samples. */
	return !shapes->samples_are_tight &&
	       (event->fields & SM_SAMPLE_CALLCHAIN ? sample.chain.count : event->fields);
}

/* The kernel counts ids from 1. Any other unknown one gets a warning of its own. */
static bool has_zeroed_id(const struct sm_events *events, const struct sm_record *record)
{
	struct sm_perf_sample sample;
	if (!events->count || !(events->items[0].fields & (SM_SAMPLE_ID | SM_SAMPLE_IDENTIFIER)))
		return false;
	sm_error_free(sm_decode_sample(events->items, record, &sample));
	return !sample.id.event_id;
}

static bool sample_fits(struct sm_shapes *shapes, const struct sm_record *record)
{
	const struct sm_event *event = sm_event_of_sample(shapes->events, record);
	if (!event)
		return !has_zeroed_id(shapes->events, record);
	if (!decodes_well(shapes, event, record))
		return false;
	if (shapes->samples_are_tight)
		compare_new_events(shapes);
	return true;
}

bool sm_fields_fit(struct sm_shapes *shapes, const struct sm_record *record)
{
	if (sm_likely(record->type == SM_RECORD_SAMPLE))
		return sm_is_plain_sample(shapes, record) || sample_fits(shapes, record);
	struct sm_cursor body = sm_record_body(record);
	if (record->type == SM_RECORD_CALLCHAIN_DEFERRED) {
		sm_cursor_u64(&body); /* cookie */
		sm_cursor_take_array(&body, sm_cursor_u64(&body), WORD);
	} else if (record->type == SM_RECORD_COMPRESSED2) {
		sm_cursor_take(&body, sm_cursor_u64(&body));
	} else if (record->type < SM_COUNT_OF(smallest_size)) {
		return record->size >= smallest_size[record->type];
	}
	return !body.failed;
}

static bool is_text(uint8_t byte)
{
	bool is_utf8 = byte >= 0x80 && byte < 0xf5;
	return (byte >= ' ' && byte <= '~') || (byte >= '\a' && byte <= '\r') || byte == '\x1b' ||
	       is_utf8;
}

static bool has_head(const struct sm_shapes *shapes, const uint8_t *bytes, size_t size)
{
	struct sm_record record = { .swap = shapes->swap };
	return size >= SM_RECORD_HEADER_SIZE && sm_read_record_head(&record, bytes) &&
	       record.type <= UINT8_MAX;
}

size_t sm_stray_text_length(const struct sm_shapes *shapes, const uint8_t *bytes, size_t size)
{
	size_t length = 0;
	while (length < size && is_text(bytes[length]))
		length++;
	/* The first byte of a record can pass for text: a sample's is a tab. */
	if (length && has_head(shapes, bytes + length - 1, size - length + 1))
		length--;
	else if (length < size && !has_head(shapes, bytes + length, size - length))
		return 0;
	return memchr(bytes, '\n', length) || memchr(bytes, '\r', length) ? length : 0;
}

bool sm_ends_in_text(const struct sm_record *record)
{
	for (size_t i = record->size - WORD; i < record->size; i++)
		if (!is_text(record->data[i]) || record->data[i] > '~')
			return false;
	return true;
}

uint64_t sm_probe_record(void *context, const uint8_t *bytes, size_t size)
{
	struct sm_shapes shapes = *(struct sm_shapes *)context; /* a guess must teach it nothing */
	struct sm_record record = { .swap = shapes.swap };
	if (size < SM_RECORD_HEADER_SIZE)
		return SM_RECORD_HEADER_SIZE;
	if (!sm_read_record_head(&record, bytes) || record.size > UINT16_MAX ||
	    strcmp(sm_record_name(record.type), "UNKNOWN") == 0 ||
	    (record.type < SM_RECORD_FIRST_USER_TYPE && record.size % WORD) ||
	    (record.type == SM_RECORD_FINISHED_ROUND && record.size != SM_RECORD_HEADER_SIZE))
		return 0;
	return record.size > size || sm_fields_fit(&shapes, &record) ? record.size : 0;
}
