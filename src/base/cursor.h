/*
 * Reading untrusted bytes. A read past the end gives zero and sets `failed`, which sticks, so a
 * run of fields needs one check.
 */
#pragma once

#include "base/util.h"

struct sm_cursor {
	const uint8_t *data;
	size_t pos, len; /* pos <= len, always */
	bool swap;	 /* the bytes are not in this machine's order */
	bool failed;
};

#define SM_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline size_t sm_cursor_left(const struct sm_cursor *cur)
{
	return cur->len - cur->pos;
}

/* Steps over `size` bytes and gives their address, or NULL. */
static inline const uint8_t *sm_cursor_take(struct sm_cursor *cur, uint64_t size)
{
	cur->failed |= size > sm_cursor_left(cur);
	if (sm_unlikely(cur->failed))
		return NULL;
	cur->pos += size;
	/* An empty cursor may have no data, and C forbids adding even 0 to NULL. */
	return size || cur->data ? cur->data + cur->pos - size : NULL;
}

static inline const uint8_t *sm_cursor_take_array(struct sm_cursor *cur, uint64_t count,
						  size_t item_size)
{
	uint64_t size;
	cur->failed |= __builtin_mul_overflow(count, item_size, &size);
	return sm_cursor_take(cur, size);
}

/* sm_load_uN() reads bytes that were checked before; sm_cursor_uN() checks them itself. */
#define SM_DEFINE_READERS(bits)                                                    \
	static inline uint##bits##_t sm_load_u##bits(const uint8_t *at, bool swap) \
	{                                                                          \
		uint##bits##_t value;                                              \
		memcpy(&value, at, sizeof(value));                                 \
		return sm_unlikely(swap) ? __builtin_bswap##bits(value) : value;   \
	}                                                                          \
	static inline uint##bits##_t sm_cursor_u##bits(struct sm_cursor *cur)      \
	{                                                                          \
		const uint8_t *at = sm_cursor_take(cur, (bits) / 8);               \
		return cur->failed ? 0 : sm_load_u##bits(at, cur->swap);           \
	}

SM_DEFINE_READERS(16)
SM_DEFINE_READERS(32)
SM_DEFINE_READERS(64)

/* Text that ends in a NUL, or NULL. */
static inline const char *sm_cursor_string(struct sm_cursor *cur)
{
	size_t left = sm_cursor_left(cur);
	return (const char *)sm_cursor_take(
		cur, (left ? strnlen((const char *)cur->data + cur->pos, left) : 0) + 1);
}

/* A field of `size` bytes that holds text up to its first NUL. */
static inline struct sm_text sm_cursor_text(struct sm_cursor *cur, uint64_t size)
{
	const char *chars = (const char *)sm_cursor_take(cur, size);
	return chars ? (struct sm_text){ chars, strnlen(chars, size) } : sm_text_of("");
}
