/* TIME_CONV, which turns the CPU's cycle counter into the time of a recording's records. */
#pragma once

#include "base/cursor.h"

struct sm_time_conv {
	uint64_t shift, zero;
	uint64_t multiplier;  /* 0 if the recording has no conversion */
	uint64_t start, mask; /* a counter of fewer than 64 bits wraps */
};

/* Before perf 5.10 the record ends after `zero`. */
static inline struct sm_time_conv sm_time_conv_of(struct sm_cursor body)
{
	struct sm_time_conv conv = { .shift = sm_cursor_u64(&body), .mask = UINT64_MAX };
	conv.multiplier = sm_cursor_u64(&body);
	conv.zero = sm_cursor_u64(&body);
	if (body.failed || conv.shift >= 64)
		return (struct sm_time_conv){ 0 };
	uint64_t start = sm_cursor_u64(&body), mask = sm_cursor_u64(&body);
	const uint8_t *capabilities = sm_cursor_take(&body, 2); /* has a zero, is short */
	if (capabilities && capabilities[1]) {
		conv.start = start;
		conv.mask = mask;
	}
	return conv;
}

static inline uint64_t sm_time_of_cycles(const struct sm_time_conv *conv, uint64_t cycles)
{
	cycles = conv->start + ((cycles - conv->start) & conv->mask);
	uint64_t high = cycles >> conv->shift, low = cycles - (high << conv->shift);
	return conv->zero + high * conv->multiplier + (low * conv->multiplier >> conv->shift);
}
