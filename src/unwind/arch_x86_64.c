#include "unwind/x86.h"

/* clang-format off */
enum { AX, DX, CX, BX, SI, DI, BP, SP, R8, R9, R10, R11, R12, R13, R14, R15, IP, NO = SM_NO_REGISTER };

static const uint8_t from_perf[] = {
	AX, BX, CX, DX, SI, DI, BP, SP, IP,
	NO, NO, NO, NO, NO, NO, NO, /* flags and segments */
	R8, R9, R10, R11, R12, R13, R14, R15,
};

static const uint8_t sigcontext[] = {
	R8, R9, R10, R11, R12, R13, R14, R15, DI, SI, BP, BX, DX, AX, CX, SP, IP,
};
/* clang-format on */

static const struct sm_trampoline trampolines[] = {
	/* mov $SYS_rt_sigreturn, %rax; syscall */
	{ { SM_BYTES("\x48\xc7\xc0\x0f\0\0\0\x0f\x05") }, 7, 40, sizeof(sigcontext), sigcontext },
};

/* Go starts a goroutine as if the `nop` of goexit's `nop; call; nop` had called it. */
static bool ends_thread(const struct sm_code *code)
{
	return code->address % 16 == 1 && sm_code_is(code, -1, "\x90\xe8") &&
	       sm_code_is(code, 5, "\x90\xcc");
}

static bool sets_frame_pointer(const struct sm_code *code, ptrdiff_t offset)
{
	return sm_code_is(code, offset, "\x48\x89\xe5") ||     /* mov %rsp, %rbp */
	       sm_code_is(code, offset, "\x48\x8b\xec") ||     /* its other encoding */
	       sm_code_is(code, offset, "\x48\x8d\x2c\x24") || /* lea N(%rsp), %rbp, as in Go */
	       sm_code_is(code, offset, "\x48\x8d\x6c\x24") ||
	       sm_code_is(code, offset, "\x48\x8d\xac\x24");
}

static bool adjust_for_edge(const struct sm_code *code, struct sm_rule_draft *draft)
{
	if (!sm_code_is(code, -1, "\x55") || !sets_frame_pointer(code, 0))
		return sm_x86_is_at_edge(code);
	draft->rule.cfa.offset += 8;
	return true;
}

const struct sm_arch sm_arch_x86_64 = {
	.machine = EM_X86_64,
	.word_size = 8,
	.sp = SP,
	.pc = IP,
	.fp = BP,
	.lr = SM_NO_REGISTER,
	.from_perf = from_perf,
	.perf_count = sizeof(from_perf),
	.trampolines = trampolines,
	.trampoline_count = SM_COUNT_OF(trampolines),
	.follows_call = sm_x86_follows_call,
	.ends_thread = ends_thread,
	.adjust_for_edge = adjust_for_edge,
	.sets_frame_pointer = sets_frame_pointer,
};
