/* Another unit that inlines the same function. */
#include "leaf.h"

__attribute__((noinline, used)) void second(int value)
{
	leaf(value); /* @second */
	sink = 4;
}
