/* Packets about the recorded system: its clocks, processes, threads and packages. */
#include "input/perfetto/payloads.h"

enum {
	MOST_CLOCKS = 32 /* in a snapshot, whose every pair is linked; Linux has eight */
};

struct sm_error *sm_packet_clock(const struct sm_packet *packet, uint32_t id, struct sm_clock **ret)
{
	struct sm_sequence_key sequence = packet->sequence->key;
	return sm_clocks_get(&packet->trace->clocks,
			     (struct sm_clock_key){ id, sequence.machine, sequence.id }, ret);
}

struct sm_error *sm_packet_stamp(const struct sm_packet *packet, uint32_t clock_id,
				 uint64_t timestamp, struct sm_stamp *ret)
{
	struct sm_clock *clock;
	SM_TRY(sm_packet_clock(packet, clock_id, &clock));
	*ret = sm_clocks_stamp(&packet->trace->clocks, clock, timestamp);
	return NULL;
}

struct sm_error *sm_on_clock_snapshot(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__ClockSnapshot *snapshot = message;
	struct sm_clocks *clocks = &packet->trace->clocks;
	if (snapshot->trace_clock && !clocks->trace_clock_id) {
		clocks->trace_clock_id = snapshot->trace_clock;
		sm_clocks_settle(clocks);
	}

	struct sm_stamp readings[MOST_CLOCKS];
	size_t count = SM_MIN(snapshot->n_clocks, SM_COUNT_OF(readings));
	for (size_t i = 0; i < count; i++) {
		const Sm__Pf__Clock *reading = snapshot->clocks[i];
		struct sm_clock *clock;
		SM_TRY(sm_packet_clock(packet, reading->id, &clock));
		clock->unit = reading->unit ? reading->unit : 1;
		clock->is_incremental = reading->is_incremental;
		clock->latest = 0;
		readings[i] = sm_clocks_stamp(clocks, clock, reading->timestamp);
	}
	return sm_clocks_add_snapshot(clocks, readings, count);
}

static struct sm_error *add_news(const struct sm_packet *packet, enum sm_task_news news,
				 uint32_t id, struct sm_text name, uint32_t detail)
{
	struct sm_task_event event = { packet->stamp, news, packet->sequence->key.machine, id,
				       .detail = detail };
	SM_TRY(sm_strings_intern(&packet->trace->strings, name, &event.name));
	SM_TRY_ALLOC(sm_vec_push(&packet->trace->tasks.events, event));
	return NULL;
}

static struct sm_text process_name(const Sm__Pf__Process *process)
{
	struct sm_text name =
		process->n_cmdline ? sm_text_of_bytes(process->cmdline[0]) : sm_text_of("");
	/* A program that rewrites its command line leaves its arguments in the first entry. */
	const char *space = memchr(name.chars, ' ', name.length);
	if (space && process->n_cmdline == 1)
		name.length = (size_t)(space - name.chars);
	return name;
}

struct sm_error *sm_on_process_tree(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__ProcessTree *tree = message;
	for (size_t i = 0; i < tree->n_processes; i++) {
		const Sm__Pf__Process *process = tree->processes[i];
		SM_TRY(add_news(packet, SM_TASK_PROCESS, process->pid, process_name(process),
				process->has_uid ? process->uid : SM_NO_ID));
	}
	for (size_t i = 0; i < tree->n_threads; i++) {
		const Sm__Pf__Thread *thread = tree->threads[i];
		SM_TRY(add_news(packet, SM_TASK_THREAD, thread->tid, sm_text_of_bytes(thread->name),
				thread->has_pid ? thread->pid : SM_NO_ID));
	}
	return NULL;
}

struct sm_error *sm_packet_thread(const struct sm_packet *packet, uint32_t pid, uint32_t tid,
				  uint32_t *ret)
{
	struct sm_trace_thread_key key = { packet->sequence->key.machine, pid, tid };
	const struct sm_trace_thread *thread = sm_table_put(&packet->trace->threads, &key);
	SM_TRY_ALLOC(thread);
	*ret = sm_table_id(&packet->trace->threads, thread);
	return NULL;
}

static struct sm_error *describe_thread(struct sm_packet *packet,
					const Sm__Pf__ThreadDescriptor *thread, bool is_writer)
{
	struct sm_sequence *sequence = packet->sequence;
	if (is_writer) {
		SM_TRY(sm_packet_thread(packet, thread->pid, thread->tid,
					&sequence->thread_plus_one));
		sequence->thread_plus_one++;
		sequence->streaming_time = thread->reference_microseconds * 1000;
	}
	return add_news(packet, SM_TASK_THREAD, thread->tid, sm_text_of_bytes(thread->name),
			thread->pid);
}

struct sm_error *sm_on_thread_descriptor(struct sm_packet *packet, const void *message)
{
	packet->sequence->has_thread_descriptor = true;
	return describe_thread(packet, message, true);
}

struct sm_error *sm_on_track_descriptor(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__TrackDescriptor *track = message;
	if (track->process)
		SM_TRY(add_news(packet, SM_TASK_PROCESS, track->process->pid,
				sm_text_of_bytes(track->process->name), SM_NO_ID));
	if (!track->thread)
		return NULL;
	return describe_thread(packet, track->thread, !packet->sequence->has_thread_descriptor);
}

struct sm_error *sm_on_packages_list(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__PackagesList *list = message;
	for (size_t i = 0; i < list->n_packages; i++) {
		struct sm_installed_package package = { .uid = list->packages[i]->uid };
		SM_TRY(sm_trace_intern_bytes(packet->trace, list->packages[i]->name,
					     &package.name));
		SM_TRY_ALLOC(sm_vec_push(&packet->trace->installed, package));
	}
	return NULL;
}
