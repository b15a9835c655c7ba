/* The rules of fork, exec, renaming and exit. */
#pragma once

#include "process/machine.h"

/* As sm_history_change(). A process is made up if it is unknown: its start may not be recorded. */
struct sm_error *sm_change_process(struct sm_machine *machine, uint32_t pid, struct sm_instant when,
				   struct sm_task_state **ret);

struct sm_error *sm_apply_comm(struct sm_machine *machine, const struct sm_record *record,
			       struct sm_instant when);
struct sm_error *sm_apply_fork(struct sm_machine *machine, const struct sm_record *record,
			       struct sm_instant when);
struct sm_error *sm_apply_exit(struct sm_machine *machine, const struct sm_record *record,
			       struct sm_instant when);
