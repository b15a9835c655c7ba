#include "process/threads.h"

void sm_start_process(struct sm_machine *machine, uint32_t pid, struct sm_task_state *state)
{
	sm_history_reset(&machine->history, state);
	state->pid = pid;
	state->live_threads = 1;
	state->lifetime = state->image = ++machine->serials;
}

struct sm_error *sm_change_process(struct sm_machine *machine, uint32_t pid, struct sm_instant when,
				   struct sm_task_state **ret)
{
	bool is_new;
	SM_TRY(sm_history_change(&machine->history, pid, when, &is_new, ret));
	if (is_new || (*ret)->pid != pid)
		sm_start_process(machine, pid, *ret);
	return NULL;
}

const struct sm_task_state *sm_find_thread(const struct sm_machine *machine, uint32_t pid,
					   uint32_t tid, struct sm_instant when)
{
	const struct sm_task_state *state = sm_history_at(&machine->history, tid, when);
	return state && state->pid == pid ? state : NULL;
}

struct sm_error *sm_name_thread(struct sm_machine *machine, uint32_t pid, uint32_t tid,
				sm_string name, struct sm_instant when)
{
	const struct sm_task_state *known = sm_find_thread(machine, pid, tid, when);
	struct sm_task_state *state;
	uint32_t image = known ? known->image : 0;
	bool is_new;
	if (!known || known->exited) {
		SM_TRY(sm_change_process(machine, pid, when, &state));
		image = state->image;
		state->live_threads++;
		state->forgotten_after = UINT64_MAX;
	}
	SM_TRY(sm_history_change(&machine->history, tid, when, &is_new, &state));
	sm_history_reset(&machine->history, state);
	state->pid = pid;
	state->name = name;
	state->image = image;
	return NULL;
}

void sm_start_new_image(struct sm_machine *machine, struct sm_task_state *process,
			bool keeps_mappings)
{
	process->exited = false;
	process->live_threads = 1;
	process->forgotten_after = UINT64_MAX;
	process->image = ++machine->serials;
	process->main_is_in_doubt = true;
	process->has_jitdump = false;
	if (keeps_mappings)
		return;
	sm_space_release(&machine->history.pool, &process->space_before_exec);
	process->space_before_exec = process->space;
	process->space = (struct sm_space){ 0 };
	process->main_mapping = 0;
}
