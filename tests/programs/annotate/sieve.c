/* A loop within a loop, an inlined call, a real call and recursion. */
#include <stdio.h>
#include <stdlib.h>

static inline __attribute__((always_inline)) unsigned mix(unsigned value)
{
	return value * 2654435761u % 1009;
}

__attribute__((noinline)) unsigned sieve(char *flags, unsigned size)
{
	unsigned sum = 0;
	for (unsigned i = 2; i < size; i++) {
		sum += mix(sum + i);
		for (unsigned j = 2 * i; !flags[i] && j < size; j += i)
			flags[j] = 1;
	}
	return sum;
}

__attribute__((noinline)) unsigned fibonacci(unsigned n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int main(void)
{
	enum { SIZE = 1 << 20 };
	unsigned sum = 0;
	for (unsigned round = 0; round < 8; round++) {
		char *flags = calloc(SIZE, 1);
		sum += sieve(flags, SIZE) + fibonacci(24 + round);
		free(flags);
	}
	printf("%u\n", sum);
	return 0;
}
