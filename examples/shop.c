/* The program of the example recording: a pretend shop that prices, sorts and mails its orders. */
#include <stdio.h>
#include <stdlib.h>

enum { ORDERS = 20000, DAYS = 60 };

static unsigned prices[ORDERS];

static inline unsigned scramble(unsigned value, int rounds)
{
	for (int i = 0; i < rounds; i++)
		value = (value ^ value >> 13) * 2654435761U + 1;
	return value;
}

__attribute__((noinline)) static void price_orders(unsigned day)
{
	for (unsigned i = 0; i < ORDERS; i++)
		prices[i] = scramble(day + i, 120) % 10000;
}

__attribute__((noinline)) static void sort_orders(void)
{
	for (unsigned gap = ORDERS / 2; gap; gap /= 2)
		for (unsigned i = gap; i < ORDERS; i++)
			for (unsigned j = i; j >= gap && prices[j - gap] > prices[j]; j -= gap) {
				unsigned price = prices[j];
				prices[j] = prices[j - gap];
				prices[j - gap] = price;
			}
}

__attribute__((noinline)) static unsigned mail_receipts(void)
{
	unsigned signature = 0;
	for (unsigned i = 0; i < ORDERS; i++)
		signature += scramble(prices[i], 40);
	return signature;
}

__attribute__((noinline)) static unsigned run_day(unsigned day)
{
	price_orders(day);
	sort_orders();
	return mail_receipts() + day;
}

int main(void)
{
	unsigned total = 0;
	for (unsigned day = 0; day < DAYS; day++)
		total += run_day(day);
	printf("%u\n", total);
	return EXIT_SUCCESS;
}
