/*
 * Puts deferred call chains into the samples that wait for them, for readers that need each sample
 * whole. A sample is held back until its chain comes, so the reader's rounds no longer hold.
 */
#pragma once

#include "base/packer.h"
#include "record/reader.h"

struct sm_rendezvous {
	struct sm_rendezvous_key {
		uint64_t cookie, tid;
	} key;
	struct sm_bytes samples; /* records that came before the chain */
	struct sm_bytes chain;
	bool chain_is_here;
	uint64_t round; /* in which the chain came */
};

/* All zeros is a new one. */
struct sm_joiner {
	SM_TABLE(struct sm_rendezvous) places;
	uint64_t round;
	bool has_ended;

	/* The samples that are being handed out. */
	size_t due_plus_one, due_position;
	struct sm_record last; /* whose file and offset they take */
	struct sm_packer joined;
};

void sm_joiner_free(struct sm_joiner *joiner);

/* In place of the reader's `next`. A sample whose chain never comes is marked as truncated. */
struct sm_error *sm_joiner_next(struct sm_joiner *joiner, struct sm_record_reader *reader,
				struct sm_source **home, struct sm_record *ret);
