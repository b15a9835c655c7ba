#include "unwind/x86.h"

/* clang-format off */
enum { AX, CX, DX, BX, SP, BP, SI, DI, IP, UNUSED };
/* clang-format on */

static const uint8_t from_perf[] = { AX, BX, CX, DX, SI, DI, BP, SP, IP };

/* After the four segments. The trap's number and code come before IP. */
static const uint8_t sigcontext[] = { DI, SI, BP, SP, BX, DX, CX, AX, UNUSED, UNUSED, IP };

static const struct sm_trampoline trampolines[] = {
	/* mov $SYS_rt_sigreturn, %eax; int $0x80. Three arguments and the siginfo come first. */
	{ { SM_BYTES("\xb8\xad\0\0\0\xcd\x80") }, 5, 176, sizeof(sigcontext), sigcontext },
	/* pop %eax; mov $SYS_sigreturn, %eax; int $0x80. Then the same, after the pop. */
	{ { SM_BYTES("\x58\xb8\x77\0\0\0\xcd\x80") }, 0, 20, sizeof(sigcontext), sigcontext },
	{ { SM_BYTES("\xb8\x77\0\0\0\xcd\x80") }, 5, 16, sizeof(sigcontext), sigcontext },
};

/* mov %esp, %ebp, in both encodings */
static bool sets_frame_pointer(const struct sm_code *code, ptrdiff_t offset)
{
	return sm_code_is(code, offset, "\x89\xe5") || sm_code_is(code, offset, "\x8b\xec");
}

/* mov (%esp), %REGISTER; ret: how position-independent code learns its address. */
static bool is_pc_thunk(const struct sm_code *code)
{
	return (sm_code_read(code, 0, 4) & 0xffffc7ff) == 0xc324048b;
}

static bool adjust_for_edge(const struct sm_code *code, struct sm_rule_draft *draft)
{
	if (!sm_code_is(code, -1, "\x55") || !sets_frame_pointer(code, 0))
		return sm_x86_is_at_edge(code) || is_pc_thunk(code);
	draft->rule.cfa.offset += 4;
	return true;
}

const struct sm_arch sm_arch_i386 = {
	.machine = EM_386,
	.word_size = 4,
	.sp = SP,
	.pc = IP,
	.fp = BP,
	.lr = SM_NO_REGISTER,
	.from_perf = from_perf,
	.perf_count = sizeof(from_perf),
	.trampolines = trampolines,
	.trampoline_count = SM_COUNT_OF(trampolines),
	.follows_call = sm_x86_follows_call,
	.adjust_for_edge = adjust_for_edge,
	.sets_frame_pointer = sets_frame_pointer,
};
