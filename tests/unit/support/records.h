/*
 * Writes the records of a pipe-mode recording of `perf record -g -e '{cpu-clock,task-clock}:S'`, in
 * the host's byte order. The numbers come from the kernel's header, and not from the product's.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { CORE_COUNT = 4 };
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

/* Who wrote a record, and when. */
struct stamp {
	uint32_t pid, cpu;
	uint64_t time;
};

struct chain {
	uint64_t length, entries[16];
};

void put_header(FILE *out);
void put_exec(FILE *out, struct stamp stamp, const char *name);
void put_mmap(FILE *out, struct stamp stamp, uint64_t start, uint64_t length, const char *path);
void put_fork(FILE *out, struct stamp parent, uint32_t child);
void put_exit(FILE *out, struct stamp stamp);
/* `chain` begins with a marker and the sampled address. `readings` are those of the stamp's CPU. */
void put_sample(FILE *out, struct stamp stamp, const uint64_t readings[2],
		const struct chain *chain);
void put_deferred_chain(FILE *out, struct stamp stamp, uint64_t cookie, const struct chain *chain);
void put_finished_round(FILE *out);
