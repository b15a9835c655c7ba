/* What two runtimes need while they run, beside the switches of environment.h. */
#pragma once

#include "record/change.h"
#include "symbols/find/held.h"

/* Marks an MMAP2, in place, if it holds CPython's trampolines, which have no unwind rules. */
struct sm_error *sm_mark_python_trampolines(struct sm_held_files *held, const struct sm_mmap *mmap,
					    uint8_t *record);

/* A JVM writes its perf map only as it exits, or on request. Does nothing unless it listens. */
struct sm_error *sm_ask_jvm_for_perf_map(struct sm_held_files *held, uint32_t pid);
