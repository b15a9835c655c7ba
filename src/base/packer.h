/* Writing fields in either byte order. Running out of memory sticks, so a run needs one check. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* All zeros is an empty one, in this machine's order. */
struct sm_packer {
	struct sm_bytes bytes;
	bool swap;
	bool failed;
};

static inline void sm_packer_free(struct sm_packer *packer)
{
	sm_vec_free(&packer->bytes);
}

static inline struct sm_error *sm_packer_check(const struct sm_packer *packer)
{
	return sm_unlikely(packer->failed) ? sm_error_no_memory() : NULL;
}

static inline void sm_pack(struct sm_packer *packer, const void *data, size_t size)
{
	packer->failed |= !sm_vec_append(&packer->bytes, data, size);
}

static inline void sm_pack_zeros(struct sm_packer *packer, size_t size)
{
	packer->failed |= !sm_vec_fill_to(&packer->bytes, packer->bytes.count + size);
}

/* Adds at least one NUL, and more up to a multiple of `alignment`. */
static inline void sm_pack_text(struct sm_packer *packer, struct sm_text text, size_t alignment)
{
	sm_pack(packer, text.chars, text.length);
	sm_pack_zeros(packer, alignment - text.length % alignment);
}

/* sm_pack_uN() appends; sm_repack_uN() overwrites what was packed at a position. */
#define SM_DEFINE_PACKERS(bits)                                                            \
	static inline void sm_pack_u##bits(struct sm_packer *packer, uint##bits##_t value) \
	{                                                                                  \
		value = sm_unlikely(packer->swap) ? __builtin_bswap##bits(value) : value;  \
		sm_pack(packer, &value, sizeof(value));                                    \
	}                                                                                  \
	static inline void sm_repack_u##bits(struct sm_packer *packer, size_t at,          \
					     uint##bits##_t value)                         \
	{                                                                                  \
		value = sm_unlikely(packer->swap) ? __builtin_bswap##bits(value) : value;  \
		if (at + sizeof(value) <= packer->bytes.count)                             \
			memcpy(packer->bytes.items + at, &value, sizeof(value));           \
	}

SM_DEFINE_PACKERS(16)
SM_DEFINE_PACKERS(32)
SM_DEFINE_PACKERS(64)
