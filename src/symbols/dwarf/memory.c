#include "symbols/dwarf/memory.h"

#include <setjmp.h>

/* The handler takes no argument. */
static _Thread_local jmp_buf way_out;

__attribute__((noreturn)) static void leave(void)
{
	longjmp(way_out, 1);
}

void sm_dwarf_catch_no_memory(Dwarf *handle)
{
	if (handle)
		dwarf_new_oom_handler(handle, leave);
}

struct sm_error *sm_dwarf_try(struct sm_error *(*work)(void *context), void *context)
{
	if (setjmp(way_out))
		return sm_error_no_memory();
	return work(context);
}
