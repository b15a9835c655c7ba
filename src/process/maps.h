/* The rules by which mappings enter the address space of a process or of the kernel. */
#pragma once

#include "process/machine.h"

struct sm_error *sm_apply_mmap(struct sm_machine *machine, const struct sm_record *record,
			       struct sm_instant when);
struct sm_error *sm_apply_ksymbol(struct sm_machine *machine, const struct sm_record *record,
				  struct sm_instant when);
