#include "input/report/reader.h"

#include "input/report/summary.h"
#include <inttypes.h>

enum {
	REGION_BITS = 32,
	LONGEST_NAME = 4096,
	MOST_FRAMES = 8000, /* what a perf record can hold */
};

struct region {
	struct region_key {
		uint32_t file, high_bits;
	} key;
};

struct mapped_region {
	struct mapped_key {
		uint32_t pid, region;
	} key;
};

struct report_reader {
	struct sm_record_reader reader;
	struct sm_source *source;
	struct sm_report_summary summary;
	struct sm_report_records records;
	struct sm_damage known_damage; /* which the second pass meets again */
	bool ended;
	SM_TABLE(struct region) regions;
	SM_TABLE(struct mapped_region) mapped;
	SM_VEC(uint64_t) body, chain;
	struct sm_bytes made; /* records, handed out from `position` on */
	size_t position;
};

static uint64_t pair(uint32_t first, uint32_t second)
{
	return SM_HOST_IS_BIG_ENDIAN ? (uint64_t)first << 32 | second
				     : (uint64_t)second << 32 | first;
}

#define add_words(self, ...)                                              \
	sm_vec_append(&(self)->body, ((const uint64_t[]){ __VA_ARGS__ }), \
		      SM_COUNT_OF(((const uint64_t[]){ __VA_ARGS__ })))

static bool add_name(struct report_reader *self, const char *name)
{
	size_t length = strnlen(name, LONGEST_NAME), first = self->body.count;
	return sm_vec_fill_to(&self->body, first + length / sizeof(uint64_t) + 1) &&
	       memcpy(self->body.items + first, name, length);
}

/* Makes a record of the words that were added. */
static struct sm_error *emit(struct report_reader *self, uint32_t type, uint16_t misc)
{
	size_t size = self->body.count * sizeof(uint64_t);
	struct {
		uint32_t type;
		uint16_t misc, size;
	} header = { type, misc, (uint16_t)(SM_RECORD_HEADER_SIZE + size) };
	self->body.count = 0;
	SM_TRY_ALLOC(sm_vec_append(&self->made, &header, sizeof(header)) &&
		     sm_vec_append(&self->made, self->body.items, size));
	return NULL;
}

static struct sm_error *emit_with_id(struct report_reader *self, uint32_t type, uint16_t misc,
				     uint64_t thread, uint64_t time)
{
	SM_TRY_ALLOC(add_words(self, thread, time, 0));
	return emit(self, type, misc);
}

static uint32_t pid_of(const struct report_reader *self, uint32_t tid)
{
	const struct sm_report_thread *thread = sm_table_find(&self->summary.threads, &tid);
	return thread ? thread->pid : tid;
}

/* Gives 0, which is never mapped, for a frame in no file. */
static struct sm_error *place_frame(struct report_reader *self, uint32_t pid,
				    const Sm__Report__Frame *frame, uint64_t *ret)
{
	const struct sm_simpleperf *simpleperf = self->reader.recording.simpleperf;
	const char *path = frame->file_id < simpleperf->files.count
				   ? simpleperf->files.items[frame->file_id].path
				   : "unknown";
	*ret = 0;
	if (strcmp(path, "unknown") == 0)
		return NULL;
	struct region_key key = { frame->file_id, (uint32_t)(frame->vaddr_in_file >> REGION_BITS) };
	const struct region *region = sm_table_put(&self->regions, &key);
	SM_TRY_ALLOC(region);
	struct mapped_key mapped = { pid, sm_table_id(&self->regions, region) };
	uint64_t start = (uint64_t)(mapped.region + 1) << REGION_BITS;
	*ret = start | (uint32_t)frame->vaddr_in_file;
	if (sm_table_find(&self->mapped, &mapped))
		return NULL;

	/* Paths repeat, so the file's id goes along as its inode. */
	SM_TRY_ALLOC(sm_table_put(&self->mapped, &mapped));
	SM_TRY_ALLOC(add_words(self, pair(pid, pid), start, UINT64_C(1) << REGION_BITS,
			       (uint64_t)key.high_bits << REGION_BITS, 0, frame->file_id, 0, 0));
	SM_TRY_ALLOC(add_name(self, path));
	return emit_with_id(self, SM_RECORD_MMAP2, SM_MODE_USER, pair(pid, pid), 0);
}

static struct sm_error *emit_sample(struct report_reader *self, const Sm__Report__Sample *sample)
{
	uint32_t tid = (uint32_t)sample->thread_id, pid = pid_of(self, tid);
	if (sample->n_callchain > MOST_FRAMES)
		return sm_error_bad_data(self->source->name, self->records.record_offset,
					 "this sample has more than %d frames", MOST_FRAMES);
	self->chain.count = 0;
	SM_TRY_ALLOC(sm_vec_extend(&self->chain, sample->n_callchain));
	for (size_t i = 0; i < sample->n_callchain; i++)
		SM_TRY(place_frame(self, pid, sample->callchain[i], &self->chain.items[i]));

	uint64_t leaf = self->chain.count ? self->chain.items[0] : 0;
	SM_TRY_ALLOC(add_words(self, (uint64_t)sample->event_type_id + 1, leaf, pair(pid, tid),
			       sample->time, sample->event_count, self->chain.count + 1,
			       SM_CONTEXT_USER));
	SM_TRY_ALLOC(sm_vec_append(&self->body, self->chain.items, self->chain.count));
	return emit(self, SM_RECORD_SAMPLE, SM_MODE_USER);
}

static struct sm_error *make_more(struct report_reader *self)
{
	const Sm__Report__Record *record;
	SM_TRY(sm_report_records_next(&self->records, &record));
	self->ended = !record;
	if (record && record->sample)
		return emit_sample(self, record->sample);
	const Sm__Report__ContextSwitch *change = record ? record->context_switch : NULL;
	if (!change)
		return NULL;
	return emit_with_id(self, SM_RECORD_SWITCH, change->switch_on ? 0 : SM_MISC_SWITCH_OUT,
			    pair(pid_of(self, change->thread_id), change->thread_id), change->time);
}

static struct sm_error *next(struct sm_record_reader *reader, struct sm_source **home,
			     struct sm_record *ret)
{
	struct report_reader *self = (struct report_reader *)reader;
	while (self->position == self->made.count && !self->ended) {
		self->position = self->made.count = 0;
		SM_TRY(make_more(self));
	}
	*home = NULL;
	*ret = (struct sm_record){ .file = self->source->name,
				   .offset = self->records.record_offset };
	if (self->position < self->made.count)
		sm_record_read_header(ret, self->made.items + self->position);
	self->position += ret->size;
	return NULL;
}

static void progress(const struct sm_record_reader *reader, uint64_t *done, uint64_t *total)
{
	const struct report_reader *self = (const struct report_reader *)reader;
	sm_source_progress(self->source, self->records.input.offset, done, total);
}

static void close_reader(struct sm_record_reader *reader)
{
	struct report_reader *self = (struct report_reader *)reader;
	sm_report_records_free(&self->records);
	sm_table_free(&self->summary.threads);
	sm_table_free(&self->regions);
	sm_table_free(&self->mapped);
	sm_vec_free(&self->body);
	sm_vec_free(&self->chain);
	sm_vec_free(&self->made);
	sm_recording_free(&reader->recording);
	sm_source_close(self->source);
	free(self);
}

static struct sm_error *emit_summary(struct report_reader *self)
{
	sm_for_each(thread, &self->summary.threads) {
		SM_TRY_ALLOC(add_words(self, pair(thread->pid, thread->key)) &&
			     add_name(self, thread->name));
		SM_TRY(emit_with_id(self, SM_RECORD_COMM, 0, pair(thread->pid, thread->key), 0));
	}
	SM_TRY_ALLOC(add_words(self, 0, self->summary.lost));
	return emit_with_id(self, SM_RECORD_LOST, 0, 0, 0);
}

struct sm_error *sm_report_open(struct sm_source *source, const struct sm_callbacks *callbacks,
				struct sm_record_reader **ret)
{
	(void)callbacks;
	struct report_reader *self = malloc(sizeof(*self));
	if (!self) {
		sm_source_close(source);
		return sm_error_no_memory();
	}
	*self = (struct report_reader){ .reader = { .recording.name = source->name,
						    .next = next,
						    .progress = progress,
						    .close = close_reader },
					.source = source };
	SM_GUARD(sm_record_reader_close_at) struct sm_record_reader *reader = &self->reader;
	SM_TRY(sm_source_spool(source));
	SM_TRY(sm_report_summarize(source, &reader->recording, &self->summary));
	SM_TRY(sm_report_records_start(source, &self->records));
	self->records.damage = &self->known_damage;
	SM_TRY(emit_summary(self));
	*ret = sm_take(reader);
	return NULL;
}
