/* The linker drops `unused` and moves its lines to address 0, from where they cover `kept`. */
#include "leaf.h"

#define TIMES_4(code) code code code code
#define TIMES_1024(code) TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(code)))))

volatile int sink;

void unused(int value)
{
	TIMES_1024(leaf(value); leaf(sink);) /* @unused */
}

__attribute__((noinline)) void kept(int value)
{
	sink = sink * value + sink * sink + sink / value + sink % value; /* @kept */
}

int main(int argc, char **argv)
{
	(void)argv;
	kept(argc);
	return 0;
}
