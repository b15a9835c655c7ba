/* Two levels of inlining, and a part that gcc moves to outer.cold. */
#include "leaf.h"

volatile int sink;

static inline __attribute__((always_inline)) void middle(int value) /* @middle-start */
{
	leaf(value + sink); /* @middle */
	sink = 2;
}

__attribute__((cold, noinline)) void complain(void)
{
	sink = -1;
}

__attribute__((noinline)) void outer(int value) /* @outer-start */
{
	middle(value); /* @outer */
	if (sink == 12345) {
		complain();
		leaf(sink); /* @cold */
		complain();
	}
	sink = 3;
}

int main(int argc, char **argv)
{
	(void)argv;
	outer(argc);
	return 0;
}
