/* The names of JIT code, for a process that we are recording. */
#pragma once

#include "symbols/find/held.h"

/*
 * Gives its perf map, after the lines that its jitdump amounts to. Samples are resolved before a
 * runtime has flushed its dump, so the dump's times cannot be used.
 */
struct sm_error *sm_read_held_perf_map(struct sm_held_files *held, uint32_t pid,
				       struct sm_bytes *ret);
