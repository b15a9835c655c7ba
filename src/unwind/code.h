/* Looking at the bytes around an address of a binary. */
#pragma once

#include "base/cursor.h"
#include "symbols/elf/file.h"

struct sm_code {
	uint64_t address;
	const uint8_t *at;
	size_t before, after; /* how many bytes of its segment lie on either side */
};

/* Has no bytes if the file loads none there. `file` may be NULL. */
struct sm_code sm_code_at(const struct sm_elf *file, uint64_t address);

static inline bool sm_code_has(const struct sm_code *code, ptrdiff_t offset, size_t size)
{
	return -offset <= (ptrdiff_t)code->before &&
	       offset + (ptrdiff_t)size <= (ptrdiff_t)code->after;
}

/* Instructions are little-endian on all our architectures. Outside the segment they are 0. */
static inline uint32_t sm_code_read(const struct sm_code *code, ptrdiff_t offset, size_t size)
{
	uint32_t value = 0;
	if (sm_code_has(code, offset, size))
		for (size_t i = 0; i < size; i++)
			value |= (uint32_t)code->at[offset + (ptrdiff_t)i] << 8 * i;
	return value;
}

static inline bool sm_code_equals(const struct sm_code *code, ptrdiff_t offset,
				  struct sm_text bytes)
{
	return sm_code_has(code, offset, bytes.length) &&
	       memcmp(code->at + offset, bytes.chars, bytes.length) == 0;
}

/* A string literal, which may hold zeros, as the members of a struct sm_text. */
#define SM_BYTES(literal) literal, sizeof(literal) - 1
#define sm_code_is(code, offset, literal) \
	sm_code_equals(code, offset, (struct sm_text){ SM_BYTES(literal) })

static inline int32_t sm_sign_extend(uint32_t value, unsigned bits)
{
	return (int32_t)(value << (32 - bits)) >> (32 - bits);
}
