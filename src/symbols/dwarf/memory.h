/* libdw ends the process when its memory runs out, unless a handler leaves it by a long jump. */
#pragma once

#include "base/error.h"
#include <elfutils/libdw.h>

/* From here on, calls that can make `handle` grow must be made through sm_dwarf_try(). */
void sm_dwarf_catch_no_memory(Dwarf *handle);

/* The jump skips the scope guards inside `work`, so `context` should own what it allocates. */
struct sm_error *sm_dwarf_try(struct sm_error *(*work)(void *context), void *context);
