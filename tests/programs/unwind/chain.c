/* main calls outer, which calls middle, which goes on as the argument says. */
#include "capture.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline))

int *volatile nowhere;
volatile int work; /* done after each call, so that none is a tail call */
volatile size_t scratch_size = 40;
const char *mode;

FUNCTION void leaf(void)
{
	*nowhere = 1;
}

/* Its frame is realigned and of varying size, which takes DWARF expressions on x86. */
FUNCTION void inner(void (*next)(void))
{
	_Alignas(64) volatile char aligned[64];
	volatile char varying[scratch_size];
	aligned[0] = varying[0] = 1;
	next();
	work += aligned[0] + varying[0];
}

FUNCTION void recurse(int depth)
{
	volatile char room[600];
	room[0] = 1;
	if (depth)
		recurse(depth - 1);
	else
		leaf();
	work += room[0];
}

/* Optimized, this traps at its first byte: one byte back lies another function. */
FUNCTION void trap(void)
{
	__builtin_trap();
}

FUNCTION void handler(int number)
{
	leaf();
	work += number;
}

static void handle_traps(int flags, void (*restorer)(void))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };
	action.sa_restorer = restorer;
	sigaction(SIGILL, &action, NULL);
	sigaction(SIGTRAP, &action, NULL);
}

#ifdef __aarch64__
/* As in the kernel's vDSO, which qemu lacks. */
void restorer(void);
__asm__(".text; .globl restorer; .type restorer, %function; restorer: mov x8, #139; svc #0; .size restorer, 8");
#define RESTORER_FLAG 0x04000000
#else
#define restorer NULL
#define RESTORER_FLAG 0
#endif

FUNCTION void idle(void)
{
	work++;
}

/* Its calls are the first of their kind, so they go through the dynamic linker. */
FUNCTION void stepped(void)
{
	struct timespec resolution;
	work += (int)getppid();
	work += clock_getres(CLOCK_MONOTONIC, &resolution);
	inner(idle);
	work++;
}

/* Code in anonymous memory, which keeps a frame pointer and calls its argument. */
static void (*compile(void))(void (*)(void))
{
#ifdef __aarch64__
	static const uint32_t code[] = { 0xa9be7bfd, 0x910003fd, 0xd63f0000, 0xd4200000 };
#else
	static const uint8_t code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0xcc };
#endif
	char *memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(memory, code, sizeof(code));
	__builtin___clear_cache(memory, memory + sizeof(code));
	return (void (*)(void (*)(void)))memory;
}

static void count(volatile double *value)
{
	work += (int)*value;
}

/* For ARM's tables: a large frame, a saved float, and with -fexceptions a personality routine. */
FUNCTION void calls_leaf(void)
{
	__attribute__((cleanup(count))) volatile double result = work;
	volatile char room[2000];
	void (*volatile next)(void) = leaf;
	double kept = result;
	room[0] = 1;
	if (room[0])
		leaf();
	else
		next();
	result = kept;
}

FUNCTION void middle(void)
{
	if (strcmp(mode, "deep") == 0) {
		recurse(50);
	} else if (strncmp(mode, "signal", 6) == 0) {
		handle_traps(RESTORER_FLAG | (mode[6] ? SA_SIGINFO : 0), restorer);
		inner(trap);
	} else if (strcmp(mode, "steps") == 0) {
		capture_steps();
		stepped();
		capture_finish();
	} else if (strcmp(mode, "jit") == 0) {
		compile()(calls_leaf);
	} else {
		inner(calls_leaf);
	}
	work++;
}

FUNCTION void *outer(void *argument)
{
	middle();
	work++;
	return argument;
}

FUNCTION int child(void *argument)
{
	return outer(argument) != NULL;
}

int main(int argc, char **argv)
{
	static _Alignas(16) char stack[1 << 16];
	pthread_t thread;
	mode = argv[argc - 1];
	capture_start();
	if (strcmp(mode, "clone") == 0)
		return waitpid(clone(child, stack + sizeof(stack) - 64, SIGCHLD, NULL), NULL, 0) <
		       0;
	if (strcmp(mode, "thread") != 0)
		outer(NULL);
	else if (pthread_create(&thread, NULL, outer, NULL) == 0)
		pthread_join(thread, NULL);
	work++;
	return 1;
}
