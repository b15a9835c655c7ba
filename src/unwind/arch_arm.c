/* 32-bit ARM. A sample does not say whether it is in ARM or Thumb code; a return address does. */
#include "unwind/arch.h"

enum { SP = 13, LR, PC, NO = SM_NO_REGISTER };

/* A 64-bit kernel has the program counter where AArch64's is. */
static const uint8_t from_perf[] = { 0,	 1,  2,	 3,  4,	 5,  6,	 7,  8,	 9,  10,
				     11, 12, SP, LR, PC, NO, NO, NO, NO, NO, NO,
				     NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, PC };

/* mov r7, #SYS_sigreturn or #SYS_rt_sigreturn; svc #0. In ARM, Thumb-2 and Thumb. */
static const struct sm_trampoline trampolines[] = {
	{ { SM_BYTES("\x77\x70\xa0\xe3\0\0\0\xef") }, 4, 32, PC + 1, NULL },
	{ { SM_BYTES("\xad\x70\xa0\xe3\0\0\0\xef") }, 4, 160, PC + 1, NULL },
	{ { SM_BYTES("\x4f\xf0\x77\x07\0\xdf") }, 4, 32, PC + 1, NULL },
	{ { SM_BYTES("\x4f\xf0\xad\x07\0\xdf") }, 4, 160, PC + 1, NULL },
	{ { SM_BYTES("\x77\x27\0\xdf") }, 2, 32, PC + 1, NULL },
	{ { SM_BYTES("\xad\x27\0\xdf") }, 2, 160, PC + 1, NULL },
};

static bool follows_thumb_call(const struct sm_code *code, int32_t *callee)
{
	uint32_t first = sm_code_read(code, -4, 2), last = sm_code_read(code, -2, 2);
	if (first >> 11 != 0x1e || last >> 14 != 3) /* bl or blx LABEL; else blx REGISTER */
		return (last & 0xff87) == 0x4780;
	uint32_t sign = first >> 10 & 1;
	uint32_t high = sign << 2 | (~(last >> 13 ^ sign) & 1) << 1 | (~(last >> 11 ^ sign) & 1);
	*callee = 2 * sm_sign_extend(high << 21 | (first & 0x3ff) << 11 | (last & 0x7ff), 24);
	if (!(last & 0x1000)) /* to ARM code, which is aligned */
		*callee -= (int32_t)(code->address & 2);
	return true;
}

static bool follows_call(const struct sm_code *code, bool thumb, int32_t *callee)
{
	if (thumb)
		return follows_thumb_call(code, callee);
	uint32_t instruction = sm_code_read(code, -4, 4);
	bool to_thumb = instruction >> 25 == 0x7d;
	if (code->address % 4)
		return false;
	if (!to_thumb && (instruction >> 24 & 0xf) != 0xb)
		return (instruction & 0x0ffffff0) == 0x012fff30 || /* blx REGISTER */
		       sm_code_read(code, -8, 4) == 0xe1a0e00f;	   /* mov lr, pc; then a jump */
	*callee = 4 * sm_sign_extend(instruction, 24) + 4 + (to_thumb && instruction >> 24 & 1) * 2;
	return true;
}

/*
 * The tables say only that clone() cannot be unwound, as they do of any code without tables. What
 * marks it is that it goes on to exit: mov r7, #SYS_exit; svc #0.
 */
static bool ends_thread(const struct sm_code *code)
{
	return sm_code_is(code, 0, "\x01\x70\xa0\xe3\0\0\0\xef") ||
	       sm_code_is(code, 0, "\x4f\xf0\x01\x07\0\xdf");
}

/* The PLT's header starts with `push {lr}`, and has three more instructions. */
static void adjust_for_stub(const struct sm_code *code, struct sm_rule_draft *draft)
{
	for (int offset = -4; offset >= -12; offset -= 4) {
		if (sm_code_read(code, offset, 4) == 0xe52de004) {
			draft->rule.cfa.offset = 4;
			sm_rule_draft_save(draft, LR, -4);
		}
	}
}

/* For a `pop` that returns. The word that goes to PC is the saved LR. */
static bool adjust_for_pop(uint32_t others, struct sm_rule_draft *draft)
{
	int32_t offset = -4 * (__builtin_popcount(others) + 1);
	draft->rule.cfa.offset = -offset;
	for (; others; others &= others - 1, offset += 4)
		sm_rule_draft_save(draft, __builtin_ctz(others), offset);
	sm_rule_draft_save(draft, LR, offset);
	return true;
}

static bool adjust_for_edge(const struct sm_code *code, struct sm_rule_draft *draft)
{
	uint32_t arm = code->address % 4 ? 0 : sm_code_read(code, 0, 4);
	uint32_t first = sm_code_read(code, 0, 2), second = sm_code_read(code, 2, 2);
	if ((arm & 0xffffe000) == 0xe8bd8000)
		return adjust_for_pop(arm & 0x1fff, draft);
	if (first == 0xe8bd && second >> 13 == 4)
		return adjust_for_pop(second & 0x1fff, draft);
	if (first >> 8 == 0xbd)
		return adjust_for_pop(first & 0xff, draft);
	/* push {..., lr} or bx lr */
	return (arm & 0xffffe000) == 0xe92d4000 || arm == 0xe52de004 || arm == 0xe12fff1e ||
	       (first == 0xe92d && second >> 13 == 2) || first >> 8 == 0xb5 || first == 0x4770;
}

const struct sm_arch sm_arch_arm = {
	.machine = EM_ARM,
	.word_size = 4,
	.sp = SP,
	.pc = PC,
	.fp = SM_NO_REGISTER, /* gcc, clang, ARM and Thumb each lay frames out their own way */
	.lr = LR,
	.has_thumb_bit = true,
	.from_perf = from_perf,
	.perf_count = sizeof(from_perf),
	.trampolines = trampolines,
	.trampoline_count = SM_COUNT_OF(trampolines),
	.follows_call = follows_call,
	.ends_thread = ends_thread,
	.adjust_for_stub = adjust_for_stub,
	.adjust_for_edge = adjust_for_edge,
};
