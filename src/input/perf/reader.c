#include "input/perf/reader.h"

#include "base/callbacks.h"
#include "base/limits.h"
#include "base/text.h"
#include "input/perf/framer.h"
#include "record/dialect.h"
#include <dirent.h>
#include <unistd.h>

struct perf_reader {
	struct sm_record_reader reader;
	SM_VEC(struct sm_source *) sources; /* the first has the header */
	size_t current;
	struct sm_framer framer;
	struct sm_bytes joined; /* the slices of a split record */
	bool joined_was_given;
};

bool sm_perf_recognizes(const struct sm_source *source)
{
	return sm_perf_has_header(source);
}

static void note_ending(struct perf_reader *self)
{
	const struct sm_framer *framer = &self->framer;
	const struct sm_source *source = framer->source;
	struct sm_cut cut = { source->name, "the recording is cut short", framer->offset,
			      source->cut };
	if (framer->layout.unfinished)
		cut.cause =
			"the recording is unfinished (was perf killed?), so it has no build ids";
	if (framer->layout.unfinished || framer->cut || framer->layout.cut || source->cut)
		sm_note_cut(&self->reader.recording.damage, cut);
}

/* simpleperf cuts a record of its own that is too long for a header into slices. */
static struct sm_error *join_slice(struct perf_reader *self, struct sm_source **home,
				   struct sm_record *record)
{
	struct sm_bytes *joined = &self->joined;
	joined->count = self->joined_was_given ? 0 : joined->count;
	self->joined_was_given = record->type == SM_RECORD_SPLIT_END;
	if (record->type == SM_RECORD_SPLIT) {
		SM_TRY_ALLOC(sm_vec_append(joined, record->data + SM_RECORD_HEADER_SIZE,
					   record->size - SM_RECORD_HEADER_SIZE));
		return sm_check_limit(record->file, record->offset, "the size of a split record",
				      joined->count, SM_LARGEST_RECORD);
	}
	if (joined->count >= SM_RECORD_HEADER_SIZE)
		sm_record_read_header(record, joined->items);
	bool is_private = record->type >= SM_RECORD_FIRST_PRIVATE_TYPE;
	record->size |= is_private ? (uint32_t)record->misc << 16 : 0;
	*home = NULL;
	if (record->size >= SM_RECORD_HEADER_SIZE && record->size == joined->count)
		return NULL;
	/* Old recorders split the tracing data under its ordinary type, whose size cannot
	 * hold it. */
	struct sm_damage *damage = &self->reader.recording.damage;
	if (record->type != SM_RECORD_TRACING_DATA) {
		if (!damage->hole_count)
			return sm_error_bad_data(
				record->file, record->offset,
				"the data is damaged: the slices of a split record do not add up to its size");
		damage->skipped_bytes += joined->count; /* a hole took the others */
	}
	record->type = SM_RECORD_SPLIT;
	record->size = SM_RECORD_HEADER_SIZE;
	return NULL;
}

static struct sm_error *take_tracing_data(struct perf_reader *self)
{
	struct sm_bytes *data = &self->framer.tracing_data;
	struct sm_recording *recording = &self->reader.recording;
	if (!data->count)
		return NULL;
	const uint8_t *copy = sm_arena_copy(&recording->arena, data->items, data->count);
	SM_TRY_ALLOC(copy);
	recording->features[SM_FEATURE_TRACING_DATA] =
		(struct sm_cursor){ copy, .len = data->count, .swap = recording->swap };
	sm_vec_free(data);
	return NULL;
}

static struct sm_error *next(struct sm_record_reader *reader, struct sm_source **home,
			     struct sm_record *ret)
{
	struct perf_reader *self = (struct perf_reader *)reader;
	for (;;) {
		SM_TRY(sm_framer_next(&self->framer, home, ret));
		if (sm_unlikely(ret->data && ret->type == SM_RECORD_TRACING_DATA))
			return take_tracing_data(self);
		if (sm_likely(ret->data))
			return ret->type == SM_RECORD_SPLIT || ret->type == SM_RECORD_SPLIT_END
				       ? join_slice(self, home, ret)
				       : NULL;
		note_ending(self);
		if (self->current + 1 == self->sources.count)
			return NULL;
		struct sm_perf_layout all = { .end = UINT64_MAX };
		SM_TRY(sm_framer_start(&self->framer, self->sources.items[++self->current], all,
				       &reader->recording));
	}
}

static void progress(const struct sm_record_reader *reader, uint64_t *done, uint64_t *total)
{
	const struct perf_reader *self = (const struct perf_reader *)reader;
	*done = *total = 0;
	for (size_t i = 0; i < self->sources.count; i++) {
		uint64_t read, size;
		sm_source_progress(self->sources.items[i], self->framer.offset, &read, &size);
		*done += i < self->current ? size : i == self->current ? read : 0;
		*total += size;
	}
}

static void close_reader(struct sm_record_reader *reader)
{
	struct perf_reader *self = (struct perf_reader *)reader;
	sm_framer_free(&self->framer);
	sm_for_each(source, &self->sources)
		sm_source_close(*source);
	sm_vec_free(&self->sources);
	sm_vec_free(&self->joined);
	sm_recording_free(&reader->recording);
	free(self);
}

static struct sm_error *add_source(struct perf_reader *self, struct sm_source *source)
{
	if (self && sm_vec_push(&self->sources, source))
		return NULL;
	sm_source_close(source);
	return sm_error_no_memory();
}

static struct sm_error *open_reader(struct sm_source *source, const struct sm_callbacks *callbacks,
				    struct sm_record_reader **ret)
{
	struct perf_reader *self = malloc(sizeof(*self));
	if (self)
		*self = (struct perf_reader){
			.reader = { .next = next, .progress = progress, .close = close_reader },
		};
	SM_GUARD(sm_record_reader_close_at)
	struct sm_record_reader *reader = (struct sm_record_reader *)self;
	SM_TRY(add_source(self, source));
	if (!sm_perf_recognizes(source))
		return sm_error_bad_data(source->name, 0,
					 "this is not the header of a perf recording");

	struct sm_recording *recording = &reader->recording;
	struct sm_perf_layout layout;
	recording->name = source->name;
	recording->modified = source->modified;
	SM_TRY(sm_perf_read_header(source, callbacks, recording, &layout));
	SM_TRY(sm_recording_detect_simpleperf(recording, callbacks));
	SM_TRY(sm_framer_start(&self->framer, source, layout, recording));
	*ret = sm_take(reader);
	return NULL;
}

struct sm_error *sm_perf_open(struct sm_source *source, const struct sm_callbacks *callbacks,
			      struct sm_record_reader **ret)
{
	SM_GUARD(sm_record_reader_close_at) struct sm_record_reader *reader = NULL;
	SM_TRY(open_reader(source, callbacks, &reader));
	struct sm_cursor folder_version = reader->recording.features[SM_FEATURE_DIR_FORMAT];
	if (sm_cursor_u64(&folder_version))
		SM_TRY(sm_warn(
			callbacks,
			"%s: this file of a `perf record --threads` folder has only a part of the records; give the folder itself",
			reader->recording.name));
	*ret = sm_take(reader);
	return NULL;
}

static struct sm_error *count_thread_files(const char *folder, unsigned *ret)
{
	DIR *entries = opendir(folder);
	if (!entries)
		return sm_error_system(folder, "open");
	*ret = 0;
	for (const struct dirent *entry; (entry = readdir(entries));) {
		if (!sm_starts_with(entry->d_name, "data."))
			continue;
		const char *number = entry->d_name + strlen("data.");
		*ret += *number && !number[strspn(number, "0123456789")];
	}
	closedir(entries);
	return NULL;
}

static struct sm_error *note_missing_file(struct sm_recording *recording, unsigned number)
{
	SM_AUTO_FREE char *text =
		sm_format("the recording is cut short: data.%u is missing", number);
	const char *cause = text ? sm_arena_string(&recording->arena, sm_text_of(text)) : NULL;
	SM_TRY_ALLOC(cause);
	sm_note_cut(&recording->damage, (struct sm_cut){ recording->name, cause, SM_NO_OFFSET });
	return NULL;
}

/* Each of the recorder's threads wrote a file, numbered from 0, of records alone. */
static struct sm_error *add_thread_files(struct perf_reader *self, const char *folder)
{
	struct sm_recording *recording = &self->reader.recording;
	unsigned count;
	SM_TRY(count_thread_files(folder, &count));
	/* Twice the count finds them all unless most are missing, and a stray name cannot raise it.
	 */
	for (unsigned number = 0; self->sources.count <= count && number <= 2 * count; number++) {
		SM_AUTO_FREE char *path = sm_format("%s/data.%u", folder, number);
		SM_TRY_ALLOC(path);
		if (access(path, F_OK)) {
			SM_TRY(note_missing_file(recording, number));
			continue;
		}
		struct sm_source *source;
		SM_TRY(sm_source_open(path, &source));
		SM_TRY(add_source(self, source));
		recording->rounds_are_void = true;
	}
	return NULL;
}

struct sm_error *sm_perf_open_folder(const char *path, const struct sm_callbacks *callbacks,
				     struct sm_record_reader **ret)
{
	SM_AUTO_FREE char *header = sm_format("%s/data", path);
	SM_AUTO_FREE char *kallsyms = sm_format("%s/kcore_dir/kallsyms", path);
	SM_TRY_ALLOC(header && kallsyms);
	if (access(header, F_OK))
		return sm_error_bad_data(
			path, SM_NO_OFFSET,
			"this is a folder, and not one from `perf record --threads`; name the recording in it, as in `stackmill convert %s/perf.data`",
			path);

	struct sm_source *source;
	SM_GUARD(sm_record_reader_close_at) struct sm_record_reader *reader = NULL;
	SM_TRY(sm_source_open(header, &source));
	SM_TRY(open_reader(source, callbacks, &reader));
	SM_TRY(add_thread_files((struct perf_reader *)reader, path));
	struct sm_recording *recording = &reader->recording;
	if (access(kallsyms, R_OK) == 0)
		SM_TRY_ALLOC(recording->kallsyms =
				     sm_arena_string(&recording->arena, sm_text_of(kallsyms)));
	*ret = sm_take(reader);
	return NULL;
}

struct sm_error *sm_perf_open_files(struct sm_source **files, size_t count,
				    const struct sm_callbacks *callbacks,
				    struct sm_record_reader **ret)
{
	SM_GUARD(sm_record_reader_close_at) struct sm_record_reader *reader = NULL;
	SM_TRY(open_reader(sm_take(files[0]), callbacks, &reader));
	for (size_t i = 1; i < count; i++)
		SM_TRY(add_source((struct perf_reader *)reader, sm_take(files[i])));
	reader->recording.rounds_are_void |= count > 1;
	*ret = sm_take(reader);
	return NULL;
}

struct sm_source *sm_perf_file(const struct sm_record_reader *reader, size_t index)
{
	const struct perf_reader *self = (const struct perf_reader *)reader;
	return index < self->sources.count ? self->sources.items[index] : NULL;
}
