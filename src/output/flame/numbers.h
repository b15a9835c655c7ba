/*
 * A list of numbers as a JSON string, which is half the size of an array and quicker to read. Each
 * character is a digit of base 64: five bits of a number, the lowest first, and a bit for "more".
 */
#pragma once

#include "base/print.h"

static inline void sm_put_number(struct sm_packer *out, uint64_t value)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	enum { BITS = 5, MORE = 1 << BITS, MOST_DIGITS = 64 / BITS + 1 };
	uint8_t *at = sm_vec_extend(&out->bytes, MOST_DIGITS);
	if (!at) {
		out->failed = true;
		return;
	}
	for (; value >= MORE; value >>= BITS)
		*at++ = (uint8_t)digits[MORE | value % MORE];
	*at++ = (uint8_t)digits[value];
	out->bytes.count = (size_t)(at - out->bytes.items);
}

/* A member that follows another, with the `value` of each `item`. */
#define sm_put_numbers(out, name, item, vec, value) \
	do {                                        \
		sm_put(out, ",\n\"" name "\": \""); \
		sm_for_each(item, vec)              \
			sm_put_number(out, value);  \
		sm_put(out, "\"");                  \
	} while (0)
