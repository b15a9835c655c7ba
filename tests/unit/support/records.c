#include "records.h"

#include <string.h>

/* Those that the kernel's header lacks, or has only lately. */
enum {
	RECORD_CALLCHAIN_DEFERRED = 22,
	RECORD_ATTR = 64,
	RECORD_FINISHED_ROUND = 68,
};

struct record {
	size_t size;
	char body[512];
};

static void add(struct record *record, const void *data, size_t size)
{
	memcpy(record->body + record->size, data, size);
	record->size += size;
}

#define add_all(record, type, ...) \
	add(record, (type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }))

static void add_text(struct record *record, const char *text)
{
	add(record, text, strlen(text));
	record->size += 8 - strlen(text) % 8;
}

static void add_chain(struct record *record, const struct chain *chain)
{
	add(record, chain, (1 + chain->length) * sizeof(uint64_t));
}

static uint64_t event_id(uint32_t event, uint32_t cpu)
{
	return 1 + event * CORE_COUNT + cpu;
}

static void add_stamp(struct record *record, struct stamp stamp)
{
	add_all(record, uint32_t, stamp.pid, stamp.pid);
	add_all(record, uint64_t, stamp.time, event_id(0, stamp.cpu));
}

static void put(FILE *out, uint32_t type, uint16_t misc, const struct record *record)
{
	struct perf_event_header header = { type, misc, sizeof(header) + record->size };
	fwrite(&header, sizeof(header), 1, out);
	fwrite(record->body, 1, record->size, out);
}

static void put_stamped(FILE *out, uint32_t type, uint16_t misc, struct record *record,
			struct stamp stamp)
{
	add_stamp(record, stamp);
	put(out, type, misc, record);
}

void put_header(FILE *out)
{
	const uint64_t header[2] = { 0x32454c4946524550 /* PERFILE2 */, sizeof(header) };
	fwrite(header, sizeof(header), 1, out);

	for (uint32_t event = 0; event < 2; event++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof(attr),
			.config = event ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_CPU_CLOCK,
			.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				       PERF_SAMPLE_ID | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN,
			.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID,
			.sample_id_all = true,
			.comm_exec = true,
		};
		struct record record = { 0 };
		add(&record, &attr, sizeof(attr));
		for (uint32_t cpu = 0; cpu < CORE_COUNT; cpu++)
			add_all(&record, uint64_t, event_id(event, cpu));
		put(out, RECORD_ATTR, 0, &record);
	}
}

void put_exec(FILE *out, struct stamp stamp, const char *name)
{
	struct record record = { 0 };
	add_all(&record, uint32_t, stamp.pid, stamp.pid);
	add_text(&record, name);
	put_stamped(out, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, &record, stamp);
}

void put_mmap(FILE *out, struct stamp stamp, uint64_t start, uint64_t length, const char *path)
{
	struct record record = { 0 };
	add_all(&record, uint32_t, stamp.pid, stamp.pid);
	add_all(&record, uint64_t, start, length, 0);
	add_text(&record, path);
	put_stamped(out, PERF_RECORD_MMAP, 0, &record, stamp);
}

static void put_task(FILE *out, uint32_t type, struct stamp stamp, uint32_t pid)
{
	struct record record = { 0 };
	add_all(&record, uint32_t, pid, stamp.pid, pid, stamp.pid);
	add_all(&record, uint64_t, stamp.time);
	put_stamped(out, type, 0, &record, stamp);
}

void put_fork(FILE *out, struct stamp parent, uint32_t child)
{
	put_task(out, PERF_RECORD_FORK, parent, child);
}

void put_exit(FILE *out, struct stamp stamp)
{
	put_task(out, PERF_RECORD_EXIT, stamp, stamp.pid);
}

void put_sample(FILE *out, struct stamp stamp, const uint64_t readings[2],
		const struct chain *chain)
{
	struct record record = { 0 };
	add_all(&record, uint64_t, chain->entries[1]);
	add_stamp(&record, stamp);
	add_all(&record, uint64_t, 2, readings[0], event_id(0, stamp.cpu), readings[1],
		event_id(1, stamp.cpu));
	add_chain(&record, chain);
	bool in_kernel = chain->entries[0] == PERF_CONTEXT_KERNEL;
	put(out, PERF_RECORD_SAMPLE, in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
	    &record);
}

void put_deferred_chain(FILE *out, struct stamp stamp, uint64_t cookie, const struct chain *chain)
{
	struct record record = { 0 };
	add_all(&record, uint64_t, cookie);
	add_chain(&record, chain);
	put_stamped(out, RECORD_CALLCHAIN_DEFERRED, PERF_RECORD_MISC_USER, &record, stamp);
}

void put_finished_round(FILE *out)
{
	put(out, RECORD_FINISHED_ROUND, 0, &(struct record){ 0 });
}
