/* Bringing threads and processes into being, whichever record calls for it. */
#pragma once

#include "process/machine.h"

/* NULL unless the thread belonged to that process then. */
const struct sm_task_state *sm_find_thread(const struct sm_machine *machine, uint32_t pid,
					   uint32_t tid, struct sm_instant when);
/* Makes a state that of a new process. */
void sm_start_process(struct sm_machine *machine, uint32_t pid, struct sm_task_state *state);
/* As sm_history_change(). A process is made up if it is unknown: its start may not be recorded. */
struct sm_error *sm_change_process(struct sm_machine *machine, uint32_t pid, struct sm_instant when,
				   struct sm_task_state **ret);

/* Names a thread other than the first, and counts it in if it is new. */
struct sm_error *sm_name_thread(struct sm_machine *machine, uint32_t pid, uint32_t tid,
				sm_string name, struct sm_instant when);

/* Has a process run another program. Its mappings become `space_before_exec`, unless it
 * keeps them. */
void sm_start_new_image(struct sm_machine *machine, struct sm_task_state *process,
			bool keeps_mappings);
