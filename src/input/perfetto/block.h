/* Decompressing a block of packets, a piece at a time. */
#pragma once

#include "base/zstd.h"

/* Set `file`, and leave the rest zero. The decoders are kept from one block to the next. */
struct sm_trace_block {
	const char *file;
	uint64_t offset; /* of the block's packet, for errors */
	bool is_zstd, is_finished, is_damaged;
	bool has_given; /* some of its bytes */
	ZSTD_inBuffer in;
	struct sm_zstd zstd;
	struct inflate_state *zlib;
};

/* `data` must last until the block has been read. */
struct sm_error *sm_trace_block_start(struct sm_trace_block *block, bool is_zstd, uint64_t offset,
				      const uint8_t *data, size_t size);

/*
 * An sm_refill. A block is only known to be good at its end. One that is damaged or cut gives
 * nothing, and leaves `is_finished` false. If it has given bytes before, damage is an error.
 */
struct sm_error *sm_trace_block_read(void *block, void *buffer, size_t size, size_t *ret);

void sm_trace_block_free(struct sm_trace_block *block);
