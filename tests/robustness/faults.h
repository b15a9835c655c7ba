/* Stands in for the C library's allocator and write(), for this program and all its libraries. */
#pragma once

#include <stdbool.h>

enum fault { FAULT_ALLOCATION, FAULT_WRITE };

/* Lets `spared` calls of that kind succeed, and fails the next. */
void plan_fault(enum fault kind, long spared);

/* Ends the plan. Gives the file of the code whose call failed, or NULL if none did. */
const char *take_fault(void);

/* Shows where the last one was, for addr2line. */
void print_fault(void);
