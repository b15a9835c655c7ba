/* Putting a part of a file into an address space. */
#pragma once

#include "process/huge_text.h"
#include "process/machine.h"

/* Gives the id of the mapping. */
struct sm_error *sm_place_mapping(struct sm_machine *machine, struct sm_task_state *process,
				  struct sm_placement placement, uint32_t *ret);
