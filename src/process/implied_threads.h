/* Threads under the rule `records_imply_threads`. Under perf's rules this does nothing. */
#pragma once

#include "process/machine.h"

/* Creates the thread, and its process, unless it is alive. */
struct sm_error *sm_imply_thread(struct sm_machine *machine, uint32_t pid, uint32_t tid);
