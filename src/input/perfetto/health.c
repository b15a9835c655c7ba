#include "input/perfetto/health.h"

#include "base/callbacks.h"
#include "base/text.h"
#include <inttypes.h>

enum { MOST_SUBJECTS = 16 };

/* The names in parentheses are those of Perfetto's own statistics, to search its manual by. */
static const struct {
	const char *problem, *effect, *cure;
} wording[SM_TROUBLE_COUNT] = {
	[SM_TROUBLE_BUFFER_CORRUPTED] = { "heapprofd's buffer was corrupted (heapprofd_buffer_corrupted)",
					  "the heap profile ended early",
					  "look for stray writes in the process, as with HWASan, and record again" },
	[SM_TROUBLE_BUFFER_OVERRAN] = { "heapprofd's buffer overran (heapprofd_buffer_overran)",
					"the heap profile ended early",
					"raise shmem_size_bytes or sampling_interval_bytes, or set block_client" },
	[SM_TROUBLE_REJECTED_CONCURRENT] = { "heapprofd rejected a concurrent profile (heapprofd_rejected_concurrent)",
					     "the process has no heap profile here",
					     "stop the other recording of it, and record again" },
	[SM_TROUBLE_HEAP_GUARDRAIL] = { "heapprofd hit its guardrail (heapprofd_hit_guardrail)",
					"the heap profile ended early",
					"raise max_heapprofd_memory_kb and max_heapprofd_cpu_secs" },
	[SM_TROUBLE_TOTAL_FELL] = { "heap samples had lower totals than in an earlier dump (heapprofd_malformed_packet)",
				    "their stacks keep the earlier totals",
				    "if the pid was reused, record the ftrace event task/task_newtask too" },
	[SM_TROUBLE_DUMP_NOT_CLOSED] = { "the trace ends inside a heap dump",
					 "that dump is left out",
					 "raise the buffer's size_kb or data_source_stop_timeout_ms" },
	[SM_TROUBLE_GRAPH_INCOMPLETE] = { "packets of a Java heap graph are missing",
					  "the profile lacks objects, or paths to them",
					  "raise the buffer's size_kb or data_source_stop_timeout_ms" },
	[SM_TROUBLE_PATH_TOO_LONG] = { "Java objects lie more than 1000 references from a root",
				       "their paths skip from there to the object",
				       "look for a long linked list" },
	[SM_TROUBLE_RECORDS_LOST] = { "the kernel lost records (perf_cpu_lost_records)",
				      "busy moments have too few samples",
				      "raise ring_buffer_pages, or lower the frequency or ring_buffer_read_period_ms" },
	[SM_TROUBLE_SAMPLES_SKIPPED] = { "samples were skipped because their process could not be read (perf_samples_skipped)",
					 "they are not in the profile",
					 "make the app profileable or debuggable; a process that exits at once cannot be helped" },
	[SM_TROUBLE_UNWIND_QUEUE_FULL] = { "samples were dropped because the unwinder's queue was full (perf_samples_skipped_dataloss)",
					   "this data loss leaves busy moments with too few samples",
					   "lower the frequency, or narrow the scope to fewer processes" },
	[SM_TROUBLE_PERF_GUARDRAIL] = { "traced_perf hit its guardrail",
					"the CPU profile ended early",
					"raise max_daemon_memory_kb" },
	[SM_TROUBLE_SHARDED] = { "the recording was sharded", "only some processes were sampled",
				 "leave out process_shard_count to get them all" },
	[SM_TROUBLE_HEAP_PACKET_MISSING] = { "packets of heap dumps are missing (heapprofd_missing_packet)",
					     "some stacks lack their latest totals",
					     "raise the buffer's size_kb" },
	[SM_TROUBLE_STATE_LOST] = { "profile packets came after a loss of the packets that define their stacks",
				    "they are left out",
				    "raise the buffer's size_kb, or set incremental_state_config's clear_period_ms" },
	[SM_TROUBLE_UNKNOWN_ID] = { "samples refer to an unknown interned id", "they are left out",
				    "raise the buffer's size_kb, or set incremental_state_config's clear_period_ms" },
	[SM_TROUBLE_NO_CLOCK] = { "samples are on a clock that no snapshot relates to the trace's",
				  "they are left out",
				  "record without disable_clock_snapshotting" },
	[SM_TROUBLE_BAD_PACKET] = { "packets are damaged", "they are left out",
				    "copy the trace again, in binary mode" },
	[SM_TROUBLE_BAD_BLOCK] = { "compressed blocks are cut short, damaged or nested",
				   "the rest of each is left out",
				   "copy the trace again, in binary mode" },
	[SM_TROUBLE_OVERSIZED_PACKET] = { "packets are larger than any that a recorder writes",
					  "they are left out", "check where the trace came from" },
};

struct sm_error *sm_trace_note(struct sm_trace_health *health, enum sm_trouble_kind kind,
			       uint32_t subject, uint64_t count)
{
	if (!count)
		return NULL;
	struct sm_trouble_key key = { kind, subject };
	struct sm_trouble *trouble = sm_table_put(&health->troubles, &key);
	SM_TRY_ALLOC(trouble);
	trouble->count = sm_saturating_add(trouble->count, count);
	return NULL;
}

uint64_t sm_trace_lost_samples(const struct sm_trace_health *health)
{
	uint64_t lost = 0;
	sm_for_each(trouble, &health->troubles)
		if (trouble->key.kind >= SM_TROUBLE_RECORDS_LOST &&
		    trouble->key.kind <= SM_TROUBLE_UNWIND_QUEUE_FULL)
			lost = sm_saturating_add(lost, trouble->count);
	return lost;
}

static bool is_chosen(struct sm_id_set pids, const struct sm_trouble *trouble)
{
	for (size_t i = 0; i < pids.count; i++)
		if (trouble->key.subject >= pids.ranges[i].first &&
		    trouble->key.subject <= pids.ranges[i].last)
			return true;
	return !pids.count || trouble->key.kind >= SM_TROUBLE_RECORDS_LOST;
}

static int compare_subjects(const void *left, const void *right)
{
	const struct sm_trouble *a = left, *b = right;
	return SM_COMPARE(a->key.subject, b->key.subject);
}

static char *describe(const struct sm_trouble *trouble)
{
	uint32_t kind = trouble->key.kind, subject = trouble->key.subject;
	if (kind > SM_TROUBLE_RECORDS_LOST)
		return sm_format("%" PRIu64 " in all", trouble->count);
	if (kind == SM_TROUBLE_RECORDS_LOST)
		return sm_format("%" PRIu64 " on CPU %" PRIu32, trouble->count, subject);
	if (kind == SM_TROUBLE_TOTAL_FELL || kind == SM_TROUBLE_PATH_TOO_LONG)
		return sm_format("%" PRIu64 " in pid %" PRIu32, trouble->count, subject);
	return sm_format("pid %" PRIu32, subject);
}

static const char *cure_of(const struct sm_trace_health *health, enum sm_trouble_kind kind)
{
	bool is_of_missing_packets =
		kind == SM_TROUBLE_DUMP_NOT_CLOSED || kind == SM_TROUBLE_GRAPH_INCOMPLETE ||
		(kind >= SM_TROUBLE_HEAP_PACKET_MISSING && kind <= SM_TROUBLE_NO_CLOCK);
	return health->has_holes && is_of_missing_packets
		       ? "the damage does that; copy the trace again, in binary mode"
		       : wording[kind].cure;
}

static struct sm_error *warn_of_kind(const struct sm_trace_health *health,
				     enum sm_trouble_kind kind, const char *file,
				     struct sm_id_set pids, const struct sm_callbacks *callbacks)
{
	SM_AUTO_VEC SM_VEC(struct sm_trouble) cases = { 0 };
	sm_for_each(trouble, &health->troubles)
		if (trouble->key.kind == kind && is_chosen(pids, trouble))
			SM_TRY_ALLOC(sm_vec_push(&cases, *trouble));
	if (!cases.count)
		return NULL;
	sm_vec_sort(&cases, compare_subjects);

	SM_AUTO_VEC struct sm_bytes list = { 0 };
	bool is_counted = kind != SM_TROUBLE_PERF_GUARDRAIL && kind != SM_TROUBLE_SHARDED;
	for (size_t i = 0; is_counted && i < cases.count && i <= MOST_SUBJECTS; i++) {
		SM_AUTO_FREE char *item = i < MOST_SUBJECTS
						  ? describe(&cases.items[i])
						  : sm_format("and %zu more", cases.count - i);
		SM_TRY_ALLOC(item && sm_vec_append(&list, i ? ", " : ": ", 2) &&
			     sm_vec_append(&list, item, strlen(item)));
	}
	SM_TRY_ALLOC(sm_vec_push(&list, 0));
	return sm_warn(callbacks, "%s: %s%s, so %s; %s", file, wording[kind].problem, list.items,
		       wording[kind].effect, cure_of(health, kind));
}

struct sm_error *sm_trace_warn(const struct sm_trace_health *health, const char *file,
			       struct sm_id_set pids, const struct sm_callbacks *callbacks)
{
	for (enum sm_trouble_kind kind = 0; kind < SM_TROUBLE_COUNT; kind++)
		SM_TRY(warn_of_kind(health, kind, file, pids, callbacks));
	return NULL;
}
