#include "input/perfetto/block.h"

#include "base/decompress.h"
#include <isa-l/igzip_lib.h>

struct sm_error *sm_trace_block_start(struct sm_trace_block *block, bool is_zstd, uint64_t offset,
				      const uint8_t *data, size_t size)
{
	block->is_zstd = is_zstd;
	block->is_finished = !size;
	block->is_damaged = block->has_given = false;
	block->offset = offset;
	block->in = (ZSTD_inBuffer){ data, size, 0 };
	if (is_zstd) {
		sm_zstd_restart(&block->zstd); /* the last block may have ended badly */
		return NULL;
	}
	SM_TRY_ALLOC(block->zlib || (block->zlib = malloc(sizeof(*block->zlib))));
	isal_inflate_init(block->zlib);
	block->zlib->crc_flag =
		sm_compression_of(data, size) == SM_COMPRESSION_GZIP ? ISAL_GZIP : ISAL_ZLIB;
	block->zlib->next_in = (uint8_t *)data;
	block->zlib->avail_in = (uint32_t)size;
	return NULL;
}

static struct sm_error *step_zstd(struct sm_trace_block *block, ZSTD_outBuffer *out)
{
	const char *fault;
	SM_TRY(sm_zstd_try(&block->zstd, &block->in, out, block->file, block->offset, &fault));
	block->is_damaged = fault;
	block->is_finished = !fault && !block->zstd.is_mid_frame && block->in.pos == block->in.size;
	return NULL;
}

static struct sm_error *step_zlib(struct sm_trace_block *block, ZSTD_outBuffer *out)
{
	struct inflate_state *state = block->zlib;
	state->next_out = (uint8_t *)out->dst + out->pos;
	state->avail_out = (uint32_t)(out->size - out->pos);
	block->is_damaged = isal_inflate(state) != ISAL_DECOMP_OK;
	out->pos = out->size - state->avail_out;
	block->in.pos = block->in.size - state->avail_in;
	block->is_finished = !block->is_damaged && state->block_state == ISAL_BLOCK_FINISH;
	return NULL;
}

struct sm_error *sm_trace_block_read(void *context, void *buffer, size_t size, size_t *ret)
{
	struct sm_trace_block *block = context;
	ZSTD_outBuffer out = { .dst = buffer, .size = size };
	while (out.pos < out.size && !block->is_finished && !block->is_damaged) {
		size_t progress = out.pos + block->in.pos;
		SM_TRY(block->is_zstd ? step_zstd(block, &out) : step_zlib(block, &out));
		block->is_damaged |= !block->is_finished && out.pos + block->in.pos == progress;
	}
	if (block->is_damaged && block->has_given)
		return sm_error_bad_data(block->file, block->offset,
					 "a large %s block of packets is damaged",
					 block->is_zstd ? "zstd" : "zlib");
	block->has_given = true;
	*ret = block->is_damaged ? 0 : out.pos;
	return NULL;
}

void sm_trace_block_free(struct sm_trace_block *block)
{
	sm_zstd_free(&block->zstd);
	free(block->zlib);
}
