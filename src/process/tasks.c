#include "process/tasks.h"

#include "process/implied_threads.h"
#include "process/threads.h"

/* A task is still sampled after its EXIT record, while the kernel takes its memory apart. */
#define AFTERLIFE_NS UINT64_C(5000000000)

struct sm_error *sm_apply_comm(struct sm_machine *machine, const struct sm_record *record,
			       struct sm_instant when)
{
	struct sm_comm comm;
	sm_string name;
	SM_TRY(sm_decode_comm(record, &comm));
	SM_TRY(sm_strings_intern(&machine->profile->strings, comm.name, &name));
	if (comm.pid == SM_KERNEL_PID || comm.tid == SM_KERNEL_PID)
		return NULL;
	SM_TRY(sm_imply_thread(machine, comm.pid, comm.tid));
	if (comm.tid != comm.pid)
		return sm_name_thread(machine, comm.pid, comm.tid, name, when);

	struct sm_task_state *process;
	SM_TRY(sm_change_process(machine, comm.pid, when, &process));
	process->name = name;
	process->forgotten_after = UINT64_MAX;
	if (record->misc & SM_MISC_COMM_EXEC && !machine->rules->mappings_outlive_programs) {
		/* Without times, the new program's mappings may have come before this record. */
		sm_start_new_image(machine, process, machine->recording->events.untimed);
		return NULL;
	}
	/* Old kernels do not mark an exec, and perf does not for what was running already. */
	if (!sm_events_any(&machine->recording->events, SM_ATTR_COMM_EXEC) ||
	    (!when.time && !process->has_mapped))
		process->main_is_in_doubt = true;
	return NULL;
}

static struct sm_error *lay_over(struct sm_machine *machine, struct sm_space top,
				 struct sm_task_state *process)
{
	if (!process->space.root) {
		process->space = sm_space_share(top);
		return NULL;
	}
	for (const struct sm_extent *extent = sm_space_find_from(top, 0); extent;
	     extent = sm_space_find_from(top, extent->limit))
		SM_TRY(sm_space_map(&machine->history.pool, &process->space, *extent));
	return NULL;
}

static bool is_possible(struct sm_fork fork)
{
	return fork.pid != SM_KERNEL_PID && fork.tid != SM_KERNEL_PID &&
	       fork.tid != fork.parent_tid && (fork.pid == fork.tid || fork.pid == fork.parent_pid);
}

struct sm_error *sm_apply_fork(struct sm_machine *machine, const struct sm_record *record,
			       struct sm_instant when)
{
	struct sm_fork fork;
	SM_TRY(sm_decode_fork(record, &fork));
	if (!is_possible(fork))
		return NULL;
	SM_TRY(sm_imply_thread(machine, fork.parent_pid, fork.parent_tid));
	SM_TRY(sm_imply_thread(machine, fork.pid, fork.tid));
	const struct sm_task_state *parent =
		sm_find_thread(machine, fork.parent_pid, fork.parent_pid, when);
	const struct sm_task_state *forker =
		sm_find_thread(machine, fork.parent_pid, fork.parent_tid, when);
	sm_string name = forker ? forker->name : parent ? parent->name : 0;
	if (fork.tid != fork.pid)
		return sm_name_thread(machine, fork.pid, fork.tid, name, when);
	if (fork.pid == fork.parent_pid)
		return NULL;

	struct sm_task_state *child;
	if (machine->rules->mappings_outlive_programs) {
		SM_TRY(sm_change_process(machine, fork.pid, when, &child));
		child->name = name;
		return parent ? lay_over(machine, parent->space, child) : NULL;
	}

	/* For a process that was running already, perf makes up a fork and lists its
	 * own mappings. */
	bool inherits = parent && !(record->misc & SM_MISC_FORK_SYNTHESIZED);
	const struct sm_task_state *known = sm_find_thread(machine, fork.pid, fork.pid, when);
	if (!inherits && !when.time && known && !known->exited)
		return NULL;

	SM_TRY(sm_change_process(machine, fork.pid, when, &child));
	sm_start_process(machine, fork.pid, child);
	child->name = name;
	if (inherits) {
		child->space = sm_space_share(parent->space);
		child->main_mapping = parent->main_mapping;
		child->main_start = parent->main_start;
	}
	return NULL;
}

struct sm_error *sm_apply_exit(struct sm_machine *machine, const struct sm_record *record,
			       struct sm_instant when)
{
	struct sm_fork exit;
	SM_TRY(sm_decode_fork(record, &exit));
	const struct sm_task_state *known = sm_find_thread(machine, exit.pid, exit.tid, when);
	if (!known || known->exited || exit.pid == SM_KERNEL_PID)
		return NULL;

	uint64_t forgotten_after =
		machine->never_forgets ? UINT64_MAX : sm_saturating_add(when.time, AFTERLIFE_NS);
	struct sm_task_state *state;
	bool is_new;
	if (exit.tid != exit.pid) {
		SM_TRY(sm_history_change(&machine->history, exit.tid, when, &is_new, &state));
		state->exited = true;
		state->forgotten_after = forgotten_after;
	}
	/* The first thread may leave early, so a process ends with its last. */
	SM_TRY(sm_change_process(machine, exit.pid, when, &state));
	state->exited |= exit.tid == exit.pid;
	state->live_threads -= state->live_threads > 0;
	if (state->exited && !state->live_threads)
		state->forgotten_after = forgotten_after;
	return NULL;
}
