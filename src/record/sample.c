#include "record/sample.h"

#include <inttypes.h>

enum {
	ID_FIELDS = SM_SAMPLE_TID | SM_SAMPLE_TIME | SM_SAMPLE_ID | SM_SAMPLE_STREAM_ID |
		    SM_SAMPLE_CPU | SM_SAMPLE_IDENTIFIER,
	/* Those that follow the call chain, which most recordings do without. */
	LATE_FIELDS = ~(ID_FIELDS | SM_SAMPLE_IP | SM_SAMPLE_ADDR | SM_SAMPLE_PERIOD |
			SM_SAMPLE_READ | SM_SAMPLE_CALLCHAIN),
};

static inline uint64_t optional(struct sm_cursor *cur, uint64_t present)
{
	return present ? sm_cursor_u64(cur) : 0;
}

static inline struct sm_words take_words(struct sm_cursor *cur, uint64_t count, size_t words_each)
{
	const uint8_t *data = sm_cursor_take_array(cur, count, words_each * sizeof(uint64_t));
	return (struct sm_words){ data, data ? (uint32_t)(count * words_each) : 0, cur->swap };
}

static inline void read_thread_and_time(struct sm_cursor *cur, struct sm_sample_id *id)
{
	if (id->fields & SM_SAMPLE_TID) {
		id->pid = sm_cursor_u32(cur);
		id->tid = sm_cursor_u32(cur);
	}
	id->time = optional(cur, id->fields & SM_SAMPLE_TIME);
}

static inline void read_ids_and_cpu(struct sm_cursor *cur, struct sm_sample_id *id)
{
	if (id->fields & SM_SAMPLE_ID)
		id->event_id = sm_cursor_u64(cur);
	id->stream_id = optional(cur, id->fields & SM_SAMPLE_STREAM_ID);
	if (id->fields & SM_SAMPLE_CPU) {
		id->cpu = sm_cursor_u32(cur);
		sm_cursor_u32(cur);
	}
}

static size_t time_words(uint64_t read_fields)
{
	return !!(read_fields & SM_READ_TIME_ENABLED) + !!(read_fields & SM_READ_TIME_RUNNING);
}

/* A group has its times once, up front; a single event has them between its value and its id. */
static size_t counter_words(uint64_t read_fields)
{
	return 1 + (read_fields & SM_READ_GROUP ? 0 : time_words(read_fields)) +
	       !!(read_fields & SM_READ_ID) + !!(read_fields & SM_READ_LOST);
}

static struct sm_words read_counters(struct sm_cursor *cur, uint64_t read_fields)
{
	uint64_t count = 1;
	if (read_fields & SM_READ_GROUP) {
		count = sm_cursor_u64(cur);
		take_words(cur, time_words(read_fields), 1);
	}
	return take_words(cur, count, counter_words(read_fields));
}

size_t sm_sample_counter_count(const struct sm_perf_sample *sample)
{
	uint64_t read_fields = sample->id.event->read_fields;
	return read_fields & SM_READ_ID ? sample->counters.count / counter_words(read_fields) : 0;
}

struct sm_counter sm_sample_counter(const struct sm_perf_sample *sample, size_t index)
{
	uint64_t read_fields = sample->id.event->read_fields;
	size_t words = counter_words(read_fields), first = index * words;
	size_t id_at = first + words - 1 - !!(read_fields & SM_READ_LOST);
	return (struct sm_counter){ sm_word(sample->counters, id_at),
				    sm_word(sample->counters, first),
				    sample->counters.data + first * sizeof(uint64_t) };
}

/* A big-endian compiler lays out bit fields from the top bit down. */
struct sm_branch_flags sm_branch_flags_of(uint64_t word, bool swap)
{
	if (swap != SM_HOST_IS_BIG_ENDIAN)
		return (struct sm_branch_flags){ word >> 63, word >> 62 & 1, word >> 61 & 1,
						 word >> 60 & 1, (uint16_t)(word >> 44) };
	return (struct sm_branch_flags){ word & 1, word >> 1 & 1, word >> 2 & 1, word >> 3 & 1,
					 (uint16_t)(word >> 4) };
}

uint64_t sm_branch_flags_word(struct sm_branch_flags flags)
{
	const bool bits[] = { flags.mispredicted, flags.predicted, flags.in_transaction,
			      flags.aborted };
	uint64_t word = (uint64_t)flags.cycles << (SM_HOST_IS_BIG_ENDIAN ? 44 : 4);
	for (unsigned i = 0; i < SM_COUNT_OF(bits); i++)
		word |= (uint64_t)bits[i] << (SM_HOST_IS_BIG_ENDIAN ? 63 - i : i);
	return word;
}

static struct sm_words read_branches(struct sm_cursor *cur, uint64_t branch_type,
				     struct sm_sample_rest *rest)
{
	uint64_t count = sm_cursor_u64(cur);
	rest->branch_index = optional(cur, branch_type & SM_BRANCH_HW_INDEX);
	struct sm_words branches = take_words(cur, count, SM_BRANCH_WORDS);
	if (branch_type & SM_BRANCH_COUNTERS)
		rest->branch_counters = take_words(cur, count, 1);
	return branches;
}

/* A new bit may add data, and then all that follows would be misread. */
static struct sm_error *unknown_bits(const struct sm_record *record, const char *word,
				     uint64_t bits)
{
	return sm_error_bad_data(record->file, record->offset,
				 "this sample has the unknown %s bits %#" PRIx64
				 "; it is damaged, or needs a newer stackmill",
				 word, bits);
}

static struct sm_words words_since(const struct sm_cursor *cur, size_t start)
{
	return (struct sm_words){ cur->data + start,
				  (uint32_t)((cur->pos - start) / sizeof(uint64_t)), cur->swap };
}

/*
 * Two pairs of a count and a width in words, and then the registers of both. Inlined, so that the
 * cursor stays in registers.
 */
__attribute__((always_inline)) static inline struct sm_words
read_simd_registers(struct sm_cursor *cur)
{
	size_t start = cur->pos;
	uint64_t vectors = sm_cursor_u64(cur), vector_words = sm_cursor_u64(cur);
	uint64_t predicates = sm_cursor_u64(cur), predicate_words = sm_cursor_u64(cur);
	cur->failed |= (vector_words | predicate_words) > UINT16_MAX;
	take_words(cur, vectors, vector_words);
	take_words(cur, predicates, predicate_words);
	return words_since(cur, start);
}

__attribute__((always_inline)) static inline struct sm_error *
read_registers(const struct sm_record *record, struct sm_cursor *cur, uint64_t mask, uint64_t *abi,
	       struct sm_words *general, struct sm_words *simd)
{
	*abi = sm_cursor_u64(cur);
	*general = take_words(cur, *abi ? __builtin_popcountll(mask) : 0, 1);
	if (sm_likely(*abi < SM_REGS_ABI_SIMD))
		return NULL;
	if (*abi > SM_REGS_ABI_KNOWN)
		return unknown_bits(record, "abi", *abi & ~(uint64_t)SM_REGS_ABI_KNOWN);
	*simd = read_simd_registers(cur);
	return NULL;
}

static void read_stack_copy(struct sm_cursor *cur, struct sm_perf_sample *sample)
{
	uint64_t size = sm_cursor_u64(cur);
	sample->stack = sm_cursor_take(cur, size);
	uint64_t valid = optional(cur, size);
	cur->failed |= valid > size;
	sample->stack_size = cur->failed ? 0 : (uint32_t)valid;
	sample->stack_is_full = size && valid == size;
}

/* Since perf 6.16, the BPF program of --off-cpu sends its own sample as the raw payload. */
static void read_raw(struct sm_cursor *cur, struct sm_perf_sample *sample,
		     struct sm_sample_rest *rest)
{
	struct sm_cursor raw = { .len = sm_cursor_u32(cur), .swap = cur->swap };
	raw.data = sm_cursor_take(cur, raw.len);
	rest->raw = raw;
	if (cur->failed || !sample->id.event->is_off_cpu)
		return;
	sample->id.fields |= SM_SAMPLE_TID | SM_SAMPLE_CALLCHAIN | SM_SAMPLE_CGROUP;
	sample->id.pid = sm_cursor_u32(&raw);
	sample->id.tid = sm_cursor_u32(&raw);
	sample->period = sm_cursor_u64(&raw);
	sample->chain = take_words(&raw, sm_cursor_u64(&raw), 1);
	sample->cgroup = sm_cursor_u64(&raw);
	sample->ip = sample->chain.count > 1 ? sm_word(sample->chain, 1) : 0;
	sample->mode = SM_MODE_USER;
	cur->failed = raw.failed;
}

static struct sm_error *read_late_fields(const struct sm_record *record, struct sm_cursor *cur,
					 struct sm_perf_sample *sample, struct sm_sample_rest *rest)
{
	const struct sm_event *event = sample->id.event;
	uint64_t fields = event->fields;

	if (fields & SM_SAMPLE_RAW)
		read_raw(cur, sample, rest);
	if (fields & SM_SAMPLE_BRANCH_STACK)
		sample->branches = read_branches(cur, event->branch_type, rest);
	if (fields & SM_SAMPLE_REGS_USER)
		SM_TRY(read_registers(record, cur, event->user_regs_mask, &sample->regs_abi,
				      &sample->regs, &rest->user_simd));
	if (fields & SM_SAMPLE_STACK_USER)
		read_stack_copy(cur, sample);
	sample->weight = optional(cur, fields & (SM_SAMPLE_WEIGHT | SM_SAMPLE_WEIGHT_STRUCT));
	sample->data_source = optional(cur, fields & SM_SAMPLE_DATA_SRC);
	rest->transaction = optional(cur, fields & SM_SAMPLE_TRANSACTION);
	if (fields & SM_SAMPLE_REGS_INTR)
		SM_TRY(read_registers(record, cur, event->intr_regs_mask, &rest->intr_abi,
				      &rest->intr_regs, &rest->intr_simd));
	rest->physical_address = optional(cur, fields & SM_SAMPLE_PHYS_ADDR);
	uint64_t cgroup = optional(cur, fields & SM_SAMPLE_CGROUP);
	sample->cgroup = sample->cgroup ? sample->cgroup : cgroup;
	sample->data_page_size = optional(cur, fields & SM_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = optional(cur, fields & SM_SAMPLE_CODE_PAGE_SIZE);
	rest->aux.len = optional(cur, fields & SM_SAMPLE_AUX);
	rest->aux.data = sm_cursor_take(cur, rest->aux.len);
	return NULL;
}

/* Sets only the members of `rest` that the sample has. */
static struct sm_error *decode(const struct sm_event *event, const struct sm_record *record,
			       struct sm_perf_sample *ret, struct sm_sample_rest *rest)
{
	static const struct sm_perf_sample empty; /* copied faster than it is zeroed */
	struct sm_cursor cur = sm_record_body(record);
	uint64_t fields = event->fields;

	*ret = empty;
	ret->id.event = event;
	ret->id.fields = fields;
	ret->mode = sm_record_mode(record);
	ret->id.event_id = optional(&cur, fields & SM_SAMPLE_IDENTIFIER);
	ret->ip = optional(&cur, fields & SM_SAMPLE_IP);
	read_thread_and_time(&cur, &ret->id);
	ret->data_address = optional(&cur, fields & SM_SAMPLE_ADDR);
	read_ids_and_cpu(&cur, &ret->id);
	ret->period = optional(&cur, fields & SM_SAMPLE_PERIOD);
	if (fields & SM_SAMPLE_READ) {
		if (event->read_fields > SM_READ_KNOWN)
			return unknown_bits(record, "read_format",
					    event->read_fields & ~(uint64_t)SM_READ_KNOWN);
		size_t start = cur.pos;
		ret->counters = read_counters(&cur, event->read_fields);
		rest->reading = words_since(&cur, start);
	}
	if (fields & SM_SAMPLE_CALLCHAIN)
		ret->chain = take_words(&cur, sm_cursor_u64(&cur), 1);
	if (fields & LATE_FIELDS)
		SM_TRY(read_late_fields(record, &cur, ret, rest));
	if (event->is_off_cpu && ret->id.time >= SM_OFF_CPU_FIRST_TIME) {
		ret->id.time = 0;
		ret->id.fields &= ~(uint64_t)(SM_SAMPLE_TIME | SM_SAMPLE_CPU);
	}
	return sm_record_check(record, &cur, "SAMPLE");
}

struct sm_error *sm_decode_sample(const struct sm_event *event, const struct sm_record *record,
				  struct sm_perf_sample *ret)
{
	struct sm_sample_rest unused;
	return decode(event, record, ret, &unused);
}

struct sm_error *sm_decode_whole_sample(const struct sm_event *event,
					const struct sm_record *record,
					struct sm_perf_sample *sample, struct sm_sample_rest *rest)
{
	*rest = (struct sm_sample_rest){ 0 };
	return decode(event, record, sample, rest);
}

struct sm_sample_id sm_decode_sample_id(const struct sm_events *events,
					const struct sm_record *record)
{
	struct sm_sample_id id = { .event = sm_event_of_record(events, record) };
	if (!id.event || !sm_event_has(id.event, SM_ATTR_SAMPLE_ID_ALL))
		return id;
	struct sm_cursor cur = sm_record_body(record);
	size_t size = __builtin_popcountll(id.event->fields & ID_FIELDS) * sizeof(uint64_t);
	if (size > sm_cursor_left(&cur))
		return id;
	cur.pos = cur.len - size;
	id.fields = id.event->fields & ID_FIELDS;
	read_thread_and_time(&cur, &id);
	read_ids_and_cpu(&cur, &id);
	if (id.fields & SM_SAMPLE_IDENTIFIER)
		id.event_id = sm_cursor_u64(&cur);
	return id;
}

uint64_t sm_sample_time(const struct sm_events *events, const struct sm_record *record)
{
	const struct sm_event *event = sm_event_of_sample(events, record);
	if (!event || !(event->fields & SM_SAMPLE_TIME))
		return 0;
	struct sm_cursor cur = sm_record_body(record);
	optional(&cur, event->fields & SM_SAMPLE_IDENTIFIER);
	optional(&cur, event->fields & SM_SAMPLE_IP);
	optional(&cur, event->fields & SM_SAMPLE_TID);
	return sm_cursor_u64(&cur);
}

uint64_t sm_record_time(const struct sm_events *events, const struct sm_record *record)
{
	if (events->untimed || record->type >= SM_RECORD_FIRST_USER_TYPE)
		return 0;
	if (record->type != SM_RECORD_SAMPLE) {
		uint64_t time = sm_decode_sample_id(events, record).time;
		return time == UINT64_MAX ? 0 : time; /* perf's other way to say "none" */
	}
	return sm_sample_time(events, record);
}

struct sm_error *sm_decode_lost(const struct sm_events *events, const struct sm_record *record,
				struct sm_lost *ret)
{
	struct sm_cursor cur = sm_record_body(record);
	ret->id = sm_decode_sample_id(events, record);
	if (record->type == SM_RECORD_LOST) {
		const struct sm_event *event = sm_event_by_id(events, sm_cursor_u64(&cur));
		ret->id.event = event ? event : ret->id.event;
	}
	ret->count = sm_cursor_u64(&cur);
	return sm_record_check(record, &cur, "LOST");
}

struct sm_error *sm_decode_deferred_chain(const struct sm_events *events,
					  const struct sm_record *record,
					  struct sm_deferred_chain *ret)
{
	struct sm_cursor cur = sm_record_body(record);
	ret->id = sm_decode_sample_id(events, record);
	ret->cookie = sm_cursor_u64(&cur);
	ret->chain = take_words(&cur, sm_cursor_u64(&cur), 1);
	return sm_record_check(record, &cur, "CALLCHAIN_DEFERRED");
}
