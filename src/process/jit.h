/*
 * Code that a jitdump tells of. Each piece enters its process's address space at its own time, as a
 * part of that file, so an address that is reused or left behind is always named as it was then.
 */
#pragma once

#include "process/machine.h"

/* For a mapping of a jitdump: queues the code in it, if the file can be found. */
struct sm_error *sm_jit_announce(struct sm_machine *machine, const struct sm_mmap *mmap,
				 uint32_t image, struct sm_instant when);

/* Places the queued code up to and including `time`. */
struct sm_error *sm_jit_advance(struct sm_machine *machine, uint64_t time);
