/* Taking one packet: its effect on its sequence, its time, and the handler of its payload. */
#pragma once

#include "input/perfetto/packets.h"
#include "input/perfetto/payloads.h"

/* Set `packet.trace`, and leave the rest zero. */
struct sm_dispatcher {
	uint64_t damaged_bytes; /* of packets that were left out, for the caller to take */
	struct sm_ids in_use;	/* the sequences that have had a packet since the last hole */
	struct sm_packet packet;
	SM_TABLE(struct sm_sequence) sequences;
	SM_VEC(struct sm_field) payloads;

	/* Where a message is unpacked. Most fit in `small`, which spares them malloc(). */
	uint64_t small[2048];
	struct sm_arena arena;
	size_t used, budget;
	bool is_out_of_memory;
};

void sm_dispatcher_free(struct sm_dispatcher *dispatcher);

/* Whether a field of that number holds a message that is read. */
bool sm_is_payload(uint64_t number);
bool sm_dispatch_wants(const struct sm_field *field);

/*
 * The memory for unpacking is a multiple of `limit`. A compressed block is left to the caller, in
 * `block`, whose number is otherwise 0.
 */
struct sm_error *sm_dispatch(struct sm_dispatcher *dispatcher, struct sm_cursor packet,
			     size_t limit, struct sm_field *block);

/* Ends every sequence. */
/* To call where packets are missing. One may have given the ids of any sequence new meanings. */
struct sm_error *sm_dispatcher_forget(struct sm_dispatcher *dispatcher);

struct sm_error *sm_dispatcher_finish(struct sm_dispatcher *dispatcher);
