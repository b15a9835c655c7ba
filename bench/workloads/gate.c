/* Four kinds of work. The argument is how much of it parse() does, in percent. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 1 << 22 };
static uint32_t items[ITEMS];

__attribute__((noinline)) static uint64_t churn(uint64_t state)
{
	for (long i = 0; i < 60000000; i++)
		state = state * 6364136223846793005U + (state >> 7);
	return state;
}

__attribute__((noinline)) static uint64_t parse(uint64_t state, long percent)
{
	for (long i = 0; i < 600000 * percent; i++)
		state = state * 31 + (state >> 3);
	return state;
}

__attribute__((noinline)) static uint64_t scatter(uint64_t state)
{
	for (long i = 0; i < 6000000; i++) {
		state = state * 6364136223846793005U + 1;
		items[(state >> 32) % ITEMS] += (uint32_t)state;
	}
	return state;
}

static int compare(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
	uint64_t state = scatter(parse(churn(1), argc > 1 ? strtol(argv[1], NULL, 10) : 100));
	qsort(items, ITEMS / 8, sizeof(*items), compare);
	printf("%u\n", items[state % ITEMS]);
	return 0;
}
