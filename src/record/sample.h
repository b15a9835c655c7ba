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
	uint64_t time, event_id, stream_id;
};

/* from, to, flags */
enum { SM_BRANCH_WORDS = 3 };

struct sm_branch_flags {
	bool mispredicted, predicted, in_transaction, aborted;
	uint16_t cycles;
};

/* `swap` is that of the recording. */
struct sm_branch_flags sm_branch_flags_of(uint64_t word, bool swap);
uint64_t sm_branch_flags_word(struct sm_branch_flags flags);

/* Whether the user's part of a chain follows in a record of its own. Then a cookie ends it. */
static inline bool sm_chain_is_deferred(struct sm_words chain)
{
	return chain.count >= 2 && sm_word(chain, chain.count - 2) == SM_CONTEXT_USER_DEFERRED;
}

/*
 * A rewritten chain can end with an entry that says why it stops there. To other tools that is an
 * address in no mapping. These numbers are stored, so they never change.
 */
enum sm_chain_end {
	SM_CHAIN_COMPLETE, /* although it is as long as the kernel's limit */
	SM_CHAIN_COPY_TOO_SMALL,
	SM_CHAIN_BINARY_MISSING,
	SM_CHAIN_NO_RULE,
	SM_CHAIN_BAD_STACK,
	SM_CHAIN_UNSUPPORTED,
	SM_CHAIN_DEPTH_LIMIT,
	SM_CHAIN_UNMARKED,
};

static inline uint64_t sm_chain_ending(enum sm_chain_end end)
{
	return UINT64_C(0x8fffffffffffff00) + end;
}

/* Takes such an entry off. */
static inline enum sm_chain_end sm_chain_take_ending(struct sm_words *chain)
{
	uint64_t end = (chain->count ? sm_word(*chain, chain->count - 1) : 0) - sm_chain_ending(0);
	if (sm_likely(end >= SM_CHAIN_UNMARKED))
		return SM_CHAIN_UNMARKED;
	chain->count--;
	return (enum sm_chain_end)end;
}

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

/* What a sample has beside that, which matters only for writing it again. */
struct sm_sample_rest {
	struct sm_words reading; /* the counters, with their count and times */
	struct sm_cursor raw, aux;
	uint64_t branch_index;
	struct sm_words branch_counters;
	uint64_t transaction, physical_address;
	uint64_t intr_abi;
	struct sm_words intr_regs;
	struct sm_words user_simd, intr_simd; /* with their counts and widths */
};

struct sm_counter {
	uint64_t id, value;
	const uint8_t *stored_at; /* of the value */
};

struct sm_error *sm_decode_sample(const struct sm_event *event, const struct sm_record *record,
				  struct sm_perf_sample *ret);

struct sm_error *sm_decode_whole_sample(const struct sm_event *event,
					const struct sm_record *record,
					struct sm_perf_sample *sample, struct sm_sample_rest *rest);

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
