#include "input/perf/header.h"

#include "base/callbacks.h"
#include "record/features.h"
#include <inttypes.h>

enum {
	MAGIC_SIZE = 8,
	PIPE_HEADER_SIZE = 16,
	HEADER_SIZE_WITHOUT_FEATURES = 72,
	HEADER_SIZE = 104,
	SECTION_SIZE = 16,
	TYPE_NAME_SIZE = 72,
	FEATURE_WORDS = SM_FEATURE_COUNT / 64,
};

struct section {
	uint64_t offset, size;
};

struct header_reader {
	struct sm_source *source;
	struct sm_recording *recording;
	uint64_t budget; /* sections cannot overlap, so together they fit in the file */
};

/* perf's warnings come first in `perf record -o - &> FILE`. Gives their length, or 0. */
static size_t preamble_size(const struct sm_source *source)
{
	static const char pipe_header[PIPE_HEADER_SIZE] = "PERFILE2\x10";
	const uint8_t *header =
		memmem(source->head, source->head_size, pipe_header, sizeof(pipe_header));
	size_t size = header ? (size_t)(header - source->head) : 0;
	return size && header[-1] == '\n' && !memchr(source->head, '\0', size) ? size : 0;
}

bool sm_perf_has_header(const struct sm_source *source)
{
	const uint8_t *head = source->head + preamble_size(source);
	return source->head_size >= MAGIC_SIZE &&
	       (!memcmp(head, "PERFILE2", MAGIC_SIZE) || !memcmp(head, "2ELIFREP", MAGIC_SIZE));
}

static struct section read_section(struct sm_cursor *cur)
{
	uint64_t offset = sm_cursor_u64(cur);
	return (struct section){ offset, sm_cursor_u64(cur) };
}

/* Gives a failed cursor if the file does not hold the section. */
static struct sm_error *load(struct header_reader *reader, struct section section,
			     struct sm_cursor *ret)
{
	*ret = (struct sm_cursor){ .swap = reader->recording->swap, .failed = true };
	if (section.size > reader->budget ||
	    (section.size &&
	     sm_saturating_add(section.offset, section.size) > reader->source->size))
		return NULL;
	reader->budget -= section.size;
	uint8_t *data = sm_arena_alloc(&reader->recording->arena, section.size);
	SM_TRY_ALLOC(data);
	SM_TRY(sm_source_read(reader->source, section.offset, data, section.size, &ret->len));
	ret->data = data;
	ret->failed = ret->len != section.size;
	return NULL;
}

static struct sm_error *read_events(struct header_reader *reader, struct section table,
				    uint64_t entry_size)
{
	const char *file = reader->source->name;
	if (entry_size < SM_SMALLEST_ATTR + SECTION_SIZE || !table.size || table.size % entry_size)
		return sm_error_bad_data(file, PIPE_HEADER_SIZE,
					 "the header is damaged: %" PRIu64
					 " bytes of event attributes cannot be entries of %" PRIu64,
					 table.size, entry_size);
	struct sm_cursor entries, ids;
	SM_TRY(load(reader, table, &entries));
	if (entries.failed)
		return sm_error_bad_data(file, table.offset,
					 "the event attributes run past the end of the file");

	while (sm_cursor_left(&entries)) {
		uint64_t offset = table.offset + entries.pos;
		struct sm_cursor attr = { .len = entry_size - SECTION_SIZE, .swap = entries.swap };
		attr.data = sm_cursor_take(&entries, attr.len);
		SM_TRY(load(reader, read_section(&entries), &ids));
		if (ids.failed)
			return sm_error_bad_data(
				file, offset, "the ids of this event run past the end of the file");
		SM_TRY(sm_recording_add_event(reader->recording, attr, ids, file, offset));
	}
	return NULL;
}

static struct sm_error *read_type_names(struct header_reader *reader, struct section table)
{
	struct sm_cursor entries;
	SM_TRY(load(reader, table, &entries));
	for (const uint8_t *data; (data = sm_cursor_take(&entries, TYPE_NAME_SIZE));) {
		struct sm_cursor entry = { .data = data,
					   .len = TYPE_NAME_SIZE,
					   .swap = entries.swap };
		SM_TRY(sm_recording_add_type_name(reader->recording, entry));
	}
	return NULL;
}

/*
 * The map is an array of longs, so a 32-bit big-endian machine has the halves of each word the
 * other way round. Every perf records the host name, which tells the two apart.
 */
static void read_feature_map(struct sm_cursor *header, uint64_t *ret)
{
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		ret[i] = sm_cursor_u64(header);
	bool big_endian = header->swap != SM_HOST_IS_BIG_ENDIAN;
	if (big_endian && !(ret[0] >> SM_FEATURE_HOSTNAME & 1) &&
	    ret[0] >> (32 + SM_FEATURE_HOSTNAME) & 1)
		for (size_t i = 0; i < FEATURE_WORDS; i++)
			ret[i] = ret[i] << 32 | ret[i] >> 32;
}

static struct sm_error *read_features(struct header_reader *reader, const uint64_t *map,
				      const struct sm_callbacks *callbacks,
				      struct sm_perf_layout *layout)
{
	struct section entry = { layout->end, SECTION_SIZE };
	unsigned misplaced = 0;
	for (unsigned feature = 0; feature < SM_FEATURE_COUNT; feature++) {
		if (!(map[feature / 64] >> feature % 64 & 1))
			continue;
		struct sm_cursor cur;
		SM_TRY(load(reader, entry, &cur));
		struct section section = read_section(&cur);
		bool is_misplaced = !cur.failed && section.offset < layout->start;
		misplaced += is_misplaced;
		if (!cur.failed && !is_misplaced)
			SM_TRY(load(reader, section, &cur));
		layout->cut |= cur.failed;
		if (!cur.failed && !is_misplaced)
			SM_TRY(sm_recording_add_feature(reader->recording, feature, cur.data,
							cur.len, callbacks));
		entry.offset = sm_saturating_add(entry.offset, SECTION_SIZE);
	}
	reader->recording->damage.in_description |= misplaced != 0;
	if (misplaced)
		SM_TRY(sm_warn(
			callbacks,
			"%s: the table of header features is damaged, which costs %u of them",
			reader->source->name, misplaced));
	return sm_recording_apply_event_desc(reader->recording);
}

/* With no data, features follow if perf finished, and else records, whose headers are
 * no offsets. */
static struct sm_error *has_features_at(struct header_reader *reader, uint64_t offset, bool *ret)
{
	uint8_t word[sizeof(uint64_t)];
	size_t got;
	SM_TRY(sm_source_read(reader->source, offset, word, sizeof(word), &got));
	uint64_t first = got == sizeof(word) ? sm_load_u64(word, reader->recording->swap) : 0;
	*ret = first > offset && first - offset <= SM_FEATURE_COUNT * SECTION_SIZE;
	return NULL;
}

struct sm_error *sm_perf_read_header(struct sm_source *source, const struct sm_callbacks *callbacks,
				     struct sm_recording *recording, struct sm_perf_layout *ret)
{
	size_t preamble = preamble_size(source);
	recording->swap = (source->head[preamble] == '2') != SM_HOST_IS_BIG_ENDIAN;
	struct sm_cursor header = { source->head, preamble + MAGIC_SIZE, source->head_size,
				    recording->swap, false };
	uint64_t size = sm_cursor_u64(&header);
	if (size == PIPE_HEADER_SIZE) {
		*ret = (struct sm_perf_layout){ header.pos, UINT64_MAX, preamble, .is_pipe = true };
		return NULL;
	}
	if (!header.failed && size < HEADER_SIZE_WITHOUT_FEATURES)
		return sm_error_bad_data(source->name, MAGIC_SIZE,
					 "the header is damaged: it gives its size as %" PRIu64,
					 size);

	uint64_t entry_size = sm_cursor_u64(&header), features[FEATURE_WORDS] = { 0 };
	struct section events = read_section(&header), data = read_section(&header);
	struct section type_names = read_section(&header);
	if (size >= HEADER_SIZE)
		read_feature_map(&header, features);
	if (header.failed)
		return sm_error_bad_data(source->name, source->head_size,
					 "the file ends inside its header");
	if (data.offset < HEADER_SIZE_WITHOUT_FEATURES)
		return sm_error_bad_data(source->name, 40,
					 "the header is damaged: it puts the data at byte %" PRIu64,
					 data.offset);

	/* The features lie behind the data, and are needed first. */
	SM_TRY(sm_source_spool(source));
	struct header_reader reader = { source, recording, source->size };
	SM_TRY(read_events(&reader, events, entry_size));
	SM_TRY(read_type_names(&reader, type_names));

	*ret = (struct sm_perf_layout){ .start = data.offset,
					.end = sm_saturating_add(data.offset, data.size) };
	bool finished = data.size;
	if (!finished)
		SM_TRY(has_features_at(&reader, data.offset, &finished));
	if (finished)
		SM_TRY(read_features(&reader, features, callbacks, ret));
	if (!finished) {
		ret->unfinished = true;
		ret->end = UINT64_MAX;
	} else if (ret->end > source->size) {
		ret->cut = true;
		ret->end = UINT64_MAX;
	}
	return NULL;
}
