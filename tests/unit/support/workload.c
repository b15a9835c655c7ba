#include "workload.h"

#include "random.h"
#include "records.h"
#include <stdlib.h>

enum {
	PROCESS_COUNT = 32,
	PID_COUNT = 2048, /* some return at once, and others after they have been forgotten */
	STEP_NS = 200000,
	STEPS_PER_ROUND = 3000,
	CODE = 0x10000,
};
#define KERNEL UINT64_C(0xffffffff81000000)

struct cpu {
	FILE *out;
	struct bytes buffer;
	uint64_t readings[2];
};

struct process {
	uint32_t pid, program;
};

struct machine {
	uint64_t random, now, cookies;
	struct cpu cpus[CORE_COUNT];
	struct process processes[PROCESS_COUNT];
	bool pid_is_taken[PID_COUNT];
	struct workload result;
};

/* Every record is written on a CPU of its own choosing, so file order says little about time. */
static FILE *schedule(struct machine *machine, uint32_t pid, struct stamp *ret)
{
	*ret = (struct stamp){ pid, random_below(&machine->random, CORE_COUNT), ++machine->now };
	return machine->cpus[ret->cpu].out;
}

static void exec(struct machine *machine, struct process *process)
{
	process->program = random_below(&machine->random, PROGRAM_COUNT);
	const char path[] = { '/', (char)('a' + process->program), '\0' };
	struct stamp stamp;
	FILE *out = schedule(machine, process->pid, &stamp);
	put_exec(out, stamp, path + 1);
	out = schedule(machine, process->pid, &stamp);
	put_mmap(out, stamp, CODE, 0x1000, path);
}

static uint32_t take_pid(struct machine *machine)
{
	uint32_t pid;
	do
		pid = 1 + random_below(&machine->random, PID_COUNT - 1);
	while (machine->pid_is_taken[pid]);
	machine->pid_is_taken[pid] = true;
	return pid;
}

static void replace_with_child(struct machine *machine, struct process *process,
			       struct process parent)
{
	struct stamp stamp;
	struct process child = { take_pid(machine), parent.program };
	FILE *out = schedule(machine, parent.pid, &stamp);
	put_fork(out, stamp, child.pid);
	out = schedule(machine, process->pid, &stamp);
	put_exit(out, stamp);
	machine->pid_is_taken[process->pid] = false;
	*process = child;
}

static void sample(struct machine *machine, struct process process, const struct chain *chain)
{
	struct stamp stamp;
	FILE *out = schedule(machine, process.pid, &stamp);
	uint64_t *readings = machine->cpus[stamp.cpu].readings;
	uint32_t used = random_below(&machine->random, 100);
	readings[0] += STEP_NS;
	readings[1] += used;
	machine->result.task_clock[process.program] += used;
	put_sample(out, stamp, readings, chain);
}

static struct chain user_chain(struct machine *machine)
{
	struct chain chain = { 4 + random_below(&machine->random, 12), { PERF_CONTEXT_USER } };
	for (size_t i = 1; i < chain.length; i++)
		chain.entries[i] = CODE + 1 + (i < 4 ? random_below(&machine->random, 4) : i);
	return chain;
}

static void sample_in_kernel(struct machine *machine, struct process process)
{
	uint64_t cookie = ++machine->cookies;
	struct chain kernel = { 4, { PERF_CONTEXT_KERNEL, KERNEL, CONTEXT_USER_DEFERRED, cookie } };
	struct chain user = user_chain(machine);
	do
		sample(machine, process, &kernel);
	while (random_below(&machine->random, 3) == 0);

	struct stamp stamp;
	FILE *out = schedule(machine, process.pid, &stamp);
	put_deferred_chain(out, stamp, cookie, &user);
}

static struct process *any_process(struct machine *machine)
{
	return &machine->processes[random_below(&machine->random, PROCESS_COUNT)];
}

static void step(struct machine *machine)
{
	struct process *process = any_process(machine);
	uint32_t percent = random_below(&machine->random, 100);
	machine->now += STEP_NS;
	if (percent < 3) {
		exec(machine, process);
	} else if (percent < 6) {
		replace_with_child(machine, process, *any_process(machine));
	} else if (percent < 20) {
		sample_in_kernel(machine, *process);
	} else {
		struct chain chain = user_chain(machine);
		sample(machine, *process, &chain);
	}
}

/* The records of the CPU that is `skipped` come a round late, as perf's format allows. */
static void finish_round(struct machine *machine, unsigned skipped, FILE *out)
{
	for (struct cpu *cpu = machine->cpus; cpu < machine->cpus + CORE_COUNT; cpu++) {
		if (cpu - machine->cpus == skipped)
			continue;
		fflush(cpu->out);
		fwrite(cpu->buffer.data, 1, cpu->buffer.size, out);
		rewind(cpu->out);
	}
	put_finished_round(out);
}

struct workload record_workload(uint64_t seed, unsigned steps)
{
	struct machine machine = { .random = seed, .now = 1000000000 };
	FILE *out = open_memstream(&machine.result.recording.data, &machine.result.recording.size);
	put_header(out);
	put_mmap(out, (struct stamp){ .pid = UINT32_MAX }, KERNEL, 0x1000, "[kernel.kallsyms]");
	for (struct cpu *cpu = machine.cpus; cpu < machine.cpus + CORE_COUNT; cpu++)
		cpu->out = open_memstream(&cpu->buffer.data, &cpu->buffer.size);
	for (size_t i = 0; i < PROCESS_COUNT; i++) {
		machine.processes[i].pid = take_pid(&machine);
		exec(&machine, &machine.processes[i]);
	}

	for (unsigned done = 1; done <= steps; done++) {
		step(&machine);
		if (done % STEPS_PER_ROUND == 0)
			finish_round(&machine, done / STEPS_PER_ROUND % CORE_COUNT, out);
	}
	finish_round(&machine, CORE_COUNT, out);

	for (struct cpu *cpu = machine.cpus; cpu < machine.cpus + CORE_COUNT; cpu++) {
		fclose(cpu->out);
		free(cpu->buffer.data);
	}
	fclose(out);
	return machine.result;
}
