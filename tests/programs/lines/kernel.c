/* Stands in for a kernel, or for a module, with code in several sections. */
#include "leaf.h"

volatile int sink;

__attribute__((section(".init.text"))) void set_up(void)
{
	sink = 1;
}

void handle(int value)
{
	leaf(value); /* @handle */
	sink = 2;
}

__attribute__((section(".text.unlikely"), aligned(64))) void recover(int value)
{
	leaf(value); /* @recover */
	sink = 3;
}
