#include "base/decompress.h"

#include "base/cursor.h"
#include "base/zstd.h"
#include <isa-l/igzip_lib.h>

enum { INPUT_SIZE = 128 << 10 };

struct sm_decompressor {
	const char *name;
	sm_refill *refill;
	void *context;
	uint64_t produced;
	bool is_zstd, mid_frame;
	struct sm_zstd zstd;
	struct inflate_state gzip;
	ZSTD_inBuffer in; /* over `input`, for both kinds */
	uint8_t input[INPUT_SIZE];
};

enum sm_compression sm_compression_of(const uint8_t *head, size_t size)
{
	if (size < 4)
		return SM_COMPRESSION_NONE;
	uint32_t magic = sm_load_u32(head, SM_HOST_IS_BIG_ENDIAN);
	if (magic == ZSTD_MAGICNUMBER ||
	    (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
		return SM_COMPRESSION_ZSTD;
	return memcmp(head, "\x1f\x8b\x08", 3) ? SM_COMPRESSION_NONE : SM_COMPRESSION_GZIP;
}

struct sm_error *sm_decompressor_new(enum sm_compression compression, const char *name,
				     sm_refill *refill, void *context, struct sm_decompressor **ret)
{
	SM_AUTO_FREE struct sm_decompressor *self = calloc(1, sizeof(*self));
	SM_TRY_ALLOC(self);
	self->name = name;
	self->refill = refill;
	self->context = context;
	self->in.src = self->input;
	self->is_zstd = compression == SM_COMPRESSION_ZSTD;
	self->zstd.allows_long_window = true;
	*ret = sm_take(self);
	return NULL;
}

static struct sm_error *step_zstd(struct sm_decompressor *self, ZSTD_outBuffer *out)
{
	SM_TRY(sm_zstd_step(&self->zstd, &self->in, out, self->name, self->produced + out->pos,
			    "the zstd data"));
	self->mid_frame = self->zstd.is_mid_frame;
	return NULL;
}

static struct sm_error *step_gzip(struct sm_decompressor *self, ZSTD_outBuffer *out)
{
	struct inflate_state *state = &self->gzip;
	if (!self->mid_frame) {
		/* gzip allows zeros after a member, as tapes and some archivers leave them. */
		if (!self->input[self->in.pos]) {
			self->in.pos++;
			return NULL;
		}
		isal_inflate_init(state);
		state->crc_flag = ISAL_GZIP;
	}
	state->next_in = self->input + self->in.pos;
	state->avail_in = (uint32_t)(self->in.size - self->in.pos);
	state->next_out = (uint8_t *)out->dst + out->pos;
	state->avail_out = (uint32_t)SM_MIN(out->size - out->pos, (size_t)INT32_MAX);
	int status = isal_inflate(state);
	self->in.pos = self->in.size - state->avail_in;
	out->pos = (size_t)(state->next_out - (uint8_t *)out->dst);
	if (status < 0)
		return sm_error_bad_data(self->name, self->produced + out->pos,
					 "the gzip data is damaged");
	self->mid_frame = state->block_state != ISAL_BLOCK_FINISH;
	return NULL;
}

struct sm_error *sm_decompressor_read(struct sm_decompressor *self, void *buffer, size_t size,
				      bool *cut, size_t *ret)
{
	ZSTD_outBuffer out = { .dst = buffer, .size = size };
	while (out.pos < out.size) {
		if (self->in.pos == self->in.size) {
			self->in.pos = 0;
			SM_TRY(self->refill(self->context, self->input, INPUT_SIZE,
					    &self->in.size));
		}
		bool exhausted = self->in.size == 0;
		if (exhausted && !self->mid_frame)
			break;
		size_t before = out.pos;
		SM_TRY(self->is_zstd ? step_zstd(self, &out) : step_gzip(self, &out));
		if (exhausted && out.pos == before) {
			*cut = self->mid_frame;
			self->mid_frame = false;
		}
	}
	self->produced += out.pos;
	*ret = out.pos;
	return NULL;
}

void sm_decompressor_free(struct sm_decompressor *self)
{
	if (self)
		sm_zstd_free(&self->zstd);
	free(self);
}
