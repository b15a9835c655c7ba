#include "unwind/arch.h"

enum { FP = 29, LR, SP, PC };

static const uint8_t from_perf[] = { 0,	 1,  2,	 3,  4,	 5,  6,	 7,  8,	 9,  10,
				     11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
				     22, 23, 24, 25, 26, 27, 28, FP, LR, SP, PC };

static const struct sm_trampoline trampolines[] = {
	/* mov x8, #SYS_rt_sigreturn; svc #0. The vDSO's has had no rule since Linux 5.8. */
	{ { SM_BYTES("\x68\x11\x80\xd2\x01\0\0\xd4") }, 4, 312, PC + 1, NULL },
};

static bool follows_call(const struct sm_code *code, bool thumb, int32_t *callee)
{
	(void)thumb;
	uint32_t instruction = sm_code_read(code, -4, 4);
	if (code->address % 4)
		return false;
	if (instruction >> 26 != 0x25) /* bl; else blr, with or without authentication */
		return (instruction & 0xfefff000) == 0xd63f0000;
	*callee = 4 * sm_sign_extend(instruction, 26) - 4;
	return true;
}

/* Only the PLT's header touches the stack, and its first `br` ends it. */
static void adjust_for_stub(const struct sm_code *code, struct sm_rule_draft *draft)
{
	for (int offset = -4; offset >= -16; offset -= 4) {
		uint32_t instruction = sm_code_read(code, offset, 4);
		if (instruction == 0xd61f0220) /* br x17 */
			return;
		if (instruction == 0xa9bf7bf0) /* stp x16, x30, [sp, #-16]! */
			draft->rule.cfa.offset = 16;
	}
}

static bool adjust_for_edge(const struct sm_code *code, struct sm_rule_draft *draft)
{
	(void)draft;
	uint32_t instruction = sm_code_read(code, 0, 4);
	return instruction == 0xd65f03c0 ||		   /* ret */
	       instruction == 0xd503245f ||		   /* bti c */
	       (instruction & 0xffffff3f) == 0xd503233f || /* paciasp, autiasp and their kin */
	       (instruction & 0xffe07fff) == 0xa9a07bfd;   /* stp x29, x30, [sp, #-N]! */
}

/* add or sub x29, sp, #N */
static bool sets_frame_pointer(const struct sm_code *code, ptrdiff_t offset)
{
	return offset % 4 == 0 && (sm_code_read(code, offset, 4) & 0xbfc003ff) == 0x910003fd;
}

const struct sm_arch sm_arch_aarch64 = {
	.machine = EM_AARCH64,
	.word_size = 8,
	.sp = SP,
	.pc = PC,
	.fp = FP,
	.lr = LR,
	.signs_pointers = true,
	.from_perf = from_perf,
	.perf_count = sizeof(from_perf),
	.trampolines = trampolines,
	.trampoline_count = SM_COUNT_OF(trampolines),
	.follows_call = follows_call,
	.adjust_for_stub = adjust_for_stub,
	.adjust_for_edge = adjust_for_edge,
	.sets_frame_pointer = sets_frame_pointer,
};
