/* The rules of fork, exec, renaming and exit. */
#pragma once

#include "process/machine.h"

struct sm_error *sm_apply_comm(struct sm_machine *machine, const struct sm_record *record,
			       struct sm_instant when);
struct sm_error *sm_apply_fork(struct sm_machine *machine, const struct sm_record *record,
			       struct sm_instant when);
struct sm_error *sm_apply_exit(struct sm_machine *machine, const struct sm_record *record,
			       struct sm_instant when);
