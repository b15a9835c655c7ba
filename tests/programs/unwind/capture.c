#include "capture.h"

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

enum {
	PAGE = 4096,
	LARGEST_COPY = 60000,
	TRAP_FLAG = 0x100,
};

struct header {
	uint64_t registers[33]; /* by perf's numbers */
	uint64_t stack_size;
};

static int snapshots;
static volatile sig_atomic_t finished;

/* Returns the stack pointer. */
static uintptr_t read_registers(const mcontext_t *context, uint64_t *ret)
{
#if defined(__x86_64__)
	static const int order[] = { REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI,
				     REG_RDI, REG_RBP, REG_RSP, REG_RIP };
	for (int i = 0; i < 9; i++)
		ret[i] = context->gregs[order[i]];
	for (int i = 0; i < 8; i++)
		ret[16 + i] = context->gregs[REG_R8 + i];
	return ret[7];
#elif defined(__i386__)
	static const int order[] = { REG_EAX, REG_EBX, REG_ECX, REG_EDX, REG_ESI,
				     REG_EDI, REG_EBP, REG_ESP, REG_EIP };
	for (int i = 0; i < 9; i++)
		ret[i] = (uint32_t)context->gregs[order[i]];
	return ret[7];
#elif defined(__aarch64__)
	memcpy(ret, context->regs, sizeof(context->regs));
	ret[32] = context->pc;
	return ret[31] = context->sp;
#else
	uint32_t words[16];
	memcpy(words, (const char *)context + 12, sizeof(words));
	for (int i = 0; i < 16; i++)
		ret[i] = words[i];
	ret[32] = ret[15];
	return ret[13];
#endif
}

static void take_snapshot(const ucontext_t *context)
{
	struct header header = { 0 };
	uintptr_t at = read_registers(&context->uc_mcontext, header.registers);
	off_t start = lseek(snapshots, sizeof(header), SEEK_CUR) - (off_t)sizeof(header);
	/* Like the kernel, copy until a page cannot be read. */
	for (ssize_t size; header.stack_size < LARGEST_COPY &&
			   (size = write(snapshots, (void *)at, PAGE - at % PAGE)) > 0;
	     at += size)
		header.stack_size += size;
	if (pwrite(snapshots, &header, sizeof(header), start) != sizeof(header))
		_exit(1);
}

void capture_finish(void)
{
	finished = 1;
	char buffer[PAGE];
	int from = open("/proc/self/maps", O_RDONLY), to = creat("maps", 0600);
	for (ssize_t size; (size = read(from, buffer, sizeof(buffer))) > 0;)
		if (write(to, buffer, size) != size)
			_exit(1);
	_exit(0);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	(void)info;
	if (!finished)
		take_snapshot(context);
	if (number == SIGSEGV)
		capture_finish();
#if defined(__x86_64__) || defined(__i386__)
	greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
	*flags = finished ? *flags & ~TRAP_FLAG : *flags | TRAP_FLAG;
#endif
}

static void handle(int number)
{
	struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };
	sigaction(number, &action, NULL);
}

void capture_start(void)
{
	snapshots = creat("snapshots", 0600);
	handle(SIGSEGV);
}

void capture_steps(void)
{
	handle(SIGTRAP);
	kill(getpid(), SIGTRAP);
}
