/* The rules by which mappings enter the address space of a process or of the kernel. */
#pragma once

#include "process/huge_text.h"
#include "process/machine.h"

/* Gives the id of the mapping. */
struct sm_error *sm_place_mapping(struct sm_machine *machine, struct sm_task_state *process,
				  struct sm_placement placement, uint32_t *ret);

struct sm_error *sm_apply_mmap(struct sm_machine *machine, const struct sm_record *record,
			       struct sm_instant when);
struct sm_error *sm_apply_ksymbol(struct sm_machine *machine, const struct sm_record *record,
				  struct sm_instant when);
