#include "input/live/census.h"

#include <stdio.h>

static void clear_mappings(struct sm_census_process *process)
{
	sm_for_each(mmap, &process->mappings)
		free((void *)mmap->path.chars);
	sm_vec_free(&process->mappings);
}

void sm_census_free(struct sm_census *census)
{
	sm_for_each(thread, &census->threads)
		sm_vec_free(&thread->parting);
	sm_for_each(process, &census->processes)
		clear_mappings(process);
	sm_table_free(&census->threads);
	sm_table_free(&census->processes);
}

bool sm_census_has_process(const struct sm_census *census, uint32_t pid)
{
	const struct sm_census_process *process = sm_table_find(&census->processes, &pid);
	return process && process->thread_count;
}

static struct sm_census_thread *find_thread(const struct sm_census *census, uint32_t tid)
{
	struct sm_census_thread *thread = sm_table_find(&census->threads, &tid);
	return thread && thread->pid ? thread : NULL;
}

static void remove_thread(struct sm_census *census, uint32_t tid)
{
	struct sm_census_thread *thread = find_thread(census, tid);
	if (!thread)
		return;
	struct sm_census_process *process = sm_table_find(&census->processes, &thread->pid);
	if (process && !--process->thread_count)
		clear_mappings(process);
	thread->pid = 0;
	sm_vec_free(&thread->parting);
	if (++census->exits_since_sweep > census->threads.count / 2) {
		sm_table_retain(kept, &census->threads, kept->pid);
		sm_table_retain(kept, &census->processes, kept->thread_count);
		census->exits_since_sweep = 0;
	}
}

static struct sm_error *name_thread(struct sm_census *census, uint32_t pid, uint32_t tid,
				    struct sm_text name)
{
	if (!pid || pid == SM_KERNEL_PID)
		return NULL; /* the idle task, or one outside our namespace */
	struct sm_census_thread *thread = find_thread(census, tid);
	if (thread && thread->pid != pid)
		remove_thread(census, tid);
	struct sm_census_process *process = sm_table_put(&census->processes, &pid);
	SM_TRY_ALLOC(process && (thread = sm_table_put(&census->threads, &tid)));
	process->thread_count += !thread->pid;
	thread->pid = pid;
	snprintf(thread->name, sizeof(thread->name), "%.*s", (int)name.length, name.chars);
	return NULL;
}

static struct sm_error *note_comm(struct sm_census *census, const struct sm_record *record)
{
	struct sm_comm comm;
	SM_TRY(sm_decode_comm(record, &comm));
	struct sm_census_process *process = sm_table_find(&census->processes, &comm.pid);
	if (process && record->misc & SM_MISC_COMM_EXEC)
		clear_mappings(process);
	return name_thread(census, comm.pid, comm.tid, comm.name);
}

static struct sm_error *append_mapping(struct sm_census_process *process, struct sm_mmap mmap)
{
	SM_TRY_ALLOC(sm_vec_reserve(&process->mappings, 1) &&
		     (mmap.path.chars = strndup(mmap.path.chars, mmap.path.length)));
	mmap.pid = mmap.tid = process->key;
	process->mappings.items[process->mappings.count++] = mmap;
	return NULL;
}

static struct sm_error *note_mmap(struct sm_census *census, const struct sm_record *record)
{
	struct sm_mmap mmap;
	SM_TRY(sm_decode_mmap(record, &mmap));
	struct sm_census_process *process = sm_table_find(&census->processes, &mmap.pid);
	if (!process || !process->thread_count)
		return NULL;
	size_t kept = 0;
	sm_for_each(old, &process->mappings)
		if (old->start >= mmap.start &&
		    old->start + old->length <= mmap.start + mmap.length)
			free((void *)old->path.chars);
		else
			process->mappings.items[kept++] = *old;
	process->mappings.count = kept;
	return append_mapping(process, mmap);
}

static struct sm_error *note_fork(struct sm_census *census, const struct sm_record *record)
{
	struct sm_fork fork;
	SM_TRY(sm_decode_fork(record, &fork));
	const struct sm_census_thread *found = find_thread(census, fork.parent_tid);
	struct sm_census_thread forker = found ? *found : (struct sm_census_thread){ 0 };
	SM_TRY(name_thread(census, fork.pid, fork.tid, sm_text_of(forker.name)));

	struct sm_census_process *child = sm_table_find(&census->processes, &fork.pid);
	const struct sm_census_process *parent =
		sm_table_find(&census->processes, &fork.parent_pid);
	if (!child || !parent || child == parent)
		return NULL;
	clear_mappings(child);
	sm_for_each(mmap, &parent->mappings)
		SM_TRY(append_mapping(child, *mmap));
	return NULL;
}

struct sm_error *sm_census_note(struct sm_census *census, const struct sm_record *record,
				bool is_parting)
{
	struct sm_census_thread *thread;
	struct sm_fork exit;
	switch (record->type) {
	case SM_RECORD_COMM:
		return note_comm(census, record);
	case SM_RECORD_MMAP2:
		return note_mmap(census, record);
	case SM_RECORD_FORK:
		return note_fork(census, record);
	case SM_RECORD_EXIT:
		SM_TRY(sm_decode_fork(record, &exit));
		remove_thread(census, exit.tid);
		return NULL;
	case SM_RECORD_SAMPLE:
	case SM_RECORD_SWITCH:
	case SM_RECORD_SWITCH_CPU_WIDE:
		if (record->type != SM_RECORD_SAMPLE && record->misc & SM_MISC_SWITCH_OUT)
			return NULL;
		if (!(thread = find_thread(census, sm_stamp_of(record).tid)))
			return NULL;
		thread->parting.count = 0;
		SM_TRY_ALLOC(!is_parting ||
			     sm_vec_append(&thread->parting, record->data, record->size));
		return NULL;
	default:
		return NULL;
	}
}

struct sm_error *sm_census_tell_end(const struct sm_census *census, uint64_t time,
				    struct sm_script *script)
{
	sm_for_each(thread, &census->threads) {
		if (!thread->parting.count)
			continue;
		struct sm_record sample = sm_record_at(thread->parting.items);
		struct sm_trailer stamp = sm_stamp_of(&sample);
		stamp.time = time;
		SM_TRY(sm_script_add_switch(script, stamp));
	}
	return NULL;
}

struct sm_error *sm_census_tell_start(const struct sm_census *census, uint64_t time,
				      struct sm_script *script)
{
	sm_for_each(thread, &census->threads)
		if (thread->pid)
			SM_TRY(sm_script_add_thread(script, thread->pid, thread->key,
						    sm_text_of(thread->name)));
	sm_for_each(process, &census->processes)
		sm_for_each(mmap, &process->mappings)
			SM_TRY(sm_script_add_mapping(script, mmap));
	sm_for_each(thread, &census->threads) {
		if (!thread->parting.count)
			continue;
		struct sm_record sample = sm_record_at(thread->parting.items);
		SM_TRY(sm_script_add_sample(script, &sample, time));
	}
	return NULL;
}
