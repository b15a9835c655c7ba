/* Cutting a stream of bytes, a trace or a compressed block in it, into packets. */
#pragma once

#include "base/decompress.h"
#include "base/resync.h"
#include "base/wire.h"

/* The fields of a packet that matter to a profile. */
enum sm_packet_field {
	SM_PACKET_FTRACE = 1,
	SM_PACKET_PROCESS_TREE = 2,
	SM_PACKET_CLOCK_SNAPSHOT = 6,
	SM_PACKET_TIMESTAMP = 8,
	SM_PACKET_SEQUENCE = 10,
	SM_PACKET_INTERNED_DATA = 12,
	SM_PACKET_FLAGS = 13,
	SM_PACKET_HEAP_PROFILE = 37,
	SM_PACKET_STATE_CLEARED = 41,
	SM_PACKET_PREVIOUS_DROPPED = 42,
	SM_PACKET_THREAD_DESCRIPTOR = 44,
	SM_PACKET_PACKAGES = 47,
	SM_PACKET_ZLIB_BLOCK = 50,
	SM_PACKET_STREAMING_PROFILE = 54,
	SM_PACKET_HEAP_GRAPH = 56,
	SM_PACKET_CLOCK = 58,
	SM_PACKET_DEFAULTS = 59,
	SM_PACKET_TRACK_DESCRIPTOR = 60,
	SM_PACKET_MODULE_SYMBOLS = 61,
	SM_PACKET_DEOBFUSCATION = 64,
	SM_PACKET_PERF_SAMPLE = 66,
	SM_PACKET_MACHINE = 98,
	SM_PACKET_ZSTD_BLOCK = 133,
	SM_PACKET_STACK_SAMPLE = 135,
};

enum { SM_PACKETS_WINDOW = 256 << 10 /* stays in the cache between the read and the scan */ };

enum sm_packets_ending {
	SM_PACKETS_WHOLE,
	SM_PACKETS_CUT,
	SM_PACKETS_DAMAGED,
};

/* Set the first five members, and leave the others zero. */
struct sm_packets {
	sm_refill *refill;
	void *context;
	bool (*is_wanted)(const struct sm_field *field); /* asked only about large packets */
	size_t limit;					 /* on the wanted bytes of a packet */
	size_t refill_size;				 /* at least SM_PACKETS_WINDOW */

	uint64_t offset; /* of the latest packet */
	enum sm_packets_ending ending;
	uint64_t oversized; /* packets that were passed over for the limit */

	struct sm_bytes window, gathered;
	size_t position; /* in the window */
	uint64_t base;	 /* the window's offset */
	bool drained;
};

/* The packet lasts until the next call. Its `data` is NULL at the end. */
struct sm_error *sm_packets_next(struct sm_packets *packets, struct sm_cursor *ret);

/* After an `ending` that is not whole: looks for more packets, and clears it if there are any. */
struct sm_error *sm_packets_recover(struct sm_packets *packets, sm_record_probe *probe,
				    uint64_t *skipped);

/* Starts on what `refill` gives next, as on a new stream. */
void sm_packets_restart(struct sm_packets *packets);
void sm_packets_free(struct sm_packets *packets);
