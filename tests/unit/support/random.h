/* The same numbers on every machine, so that a failure can be repeated from its seed. */
#pragma once

#include <stdint.h>

static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U; /* Knuth's MMIX */
	return (uint32_t)(*state >> 32) % limit;
}
