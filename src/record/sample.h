/* Decoding samples, and the records that complete them or stand in for them. */
#pragma once

#include "record/event.h"

/* 64-bit words inside a record, which need not be aligned or in this machine's order. */
struct sm_words {
	const uint8_t *data;
	uint32_t count;
	bool swap;
};

static inline uint64_t sm_word(struct sm_words words, size_t index)
{
	return sm_load_u64(words.data + index * sizeof(uint64_t), words.swap);
}

/* Who and when: the start of a sample, and the end of the kernel's other records. */
struct sm_sample_id {
	const struct sm_event *event;
	uint64_t fields; /* which were recorded; the others are 0 */
	uint32_t pid, tid, cpu;
	uint64_t time;
};

/* from, to, flags */
enum { SM_BRANCH_WORDS = 3 };

/* Points into the record. */
struct sm_perf_sample {
	struct sm_sample_id id;
	enum sm_cpu_mode mode;
	uint64_t ip, data_address, period;
	struct sm_words counters; /* of a group or a single event; see sm_sample_counter() */
	struct sm_words chain;
	struct sm_words branches;
	uint64_t regs_abi;
	struct sm_words regs;
	const uint8_t *stack; /* the valid part of the copy */
	uint32_t stack_size;
	bool stack_is_full; /* the copy has the size asked for, so the real stack may go on */
	uint64_t weight, data_source, cgroup, data_page_size, code_page_size;
};

struct sm_counter {
	uint64_t id, value;
};

struct sm_error *sm_decode_sample(const struct sm_event *event, const struct sm_record *record,
				  struct sm_perf_sample *ret);

/* 0 unless the sample has counter values along with their ids. */
size_t sm_sample_counter_count(const struct sm_perf_sample *sample);
struct sm_counter sm_sample_counter(const struct sm_perf_sample *sample, size_t index);

/* Of a kernel record that is no sample. `event` is NULL only if there are no events. */
struct sm_sample_id sm_decode_sample_id(const struct sm_events *events,
					const struct sm_record *record);

/* 0 if the sample has none. */
uint64_t sm_sample_time(const struct sm_events *events, const struct sm_record *record);

/* The time by which any record is ordered: 0 if it has none, or if other records lack theirs. */
uint64_t sm_record_time(const struct sm_events *events, const struct sm_record *record);

struct sm_lost {
	struct sm_sample_id id;
	uint64_t count;
};

/* LOST or LOST_SAMPLES. */
struct sm_error *sm_decode_lost(const struct sm_events *events, const struct sm_record *record,
				struct sm_lost *ret);

struct sm_deferred_chain {
	struct sm_sample_id id;
	uint64_t cookie;
	struct sm_words chain;
};

struct sm_error *sm_decode_deferred_chain(const struct sm_events *events,
					  const struct sm_record *record,
					  struct sm_deferred_chain *ret);
