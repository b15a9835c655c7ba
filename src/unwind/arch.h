/* What differs between processors: their registers, and the code that comes without rules. */
#pragma once

#include "unwind/code.h"
#include "unwind/rule.h"

enum { SM_NO_REGISTER = UINT8_MAX };

/* The code that a signal handler returns to, and where the kernel has put the registers. */
struct sm_trampoline {
	struct sm_text code;
	uint8_t system_call_at;	 /* in `code`; 0 if the stack pointer has moved by then */
	uint16_t context_offset; /* from the stack pointer */
	uint8_t word_count;
	const uint8_t *layout; /* whose value each word is; NULL for the registers' own order */
};

struct sm_arch {
	uint16_t machine; /* as in ELF */
	uint8_t word_size;
	uint8_t sp, pc;
	uint8_t fp; /* points at the caller's, which the return address follows; or none */
	uint8_t lr; /* where a call leaves the return address; none if it pushes it */
	bool has_thumb_bit, signs_pointers;

	/* Our number for each of perf's registers. */
	const uint8_t *from_perf;
	uint8_t perf_count;

	const struct sm_trampoline *trampolines;
	uint8_t trampoline_count;

	/* Whether a call ends here. A direct one sets `callee` to the distance to its target. */
	bool (*follows_call)(const struct sm_code *code, bool thumb, int32_t *callee);
	/* Optional. Whether this return address is known to lie in a thread's first function. */
	bool (*ends_thread)(const struct sm_code *code);
	/* Optional. The rule in a PLT, if it is not the one at a function's first instruction. */
	void (*adjust_for_stub)(const struct sm_code *code, struct sm_rule_draft *draft);
	/* Adjusts that same rule to an instruction of a prologue or epilogue. False for others. */
	bool (*adjust_for_edge)(const struct sm_code *code, struct sm_rule_draft *draft);
	/* With `fp`. Whether an instruction that points it at a new frame starts at `offset`. */
	bool (*sets_frame_pointer)(const struct sm_code *code, ptrdiff_t offset);
};

extern const struct sm_arch sm_arch_x86_64, sm_arch_i386, sm_arch_aarch64, sm_arch_arm;

/* Starts the rule that holds at a function's first instruction. */
void sm_rule_draft_entry(const struct sm_arch *arch, struct sm_rule_draft *ret);

/* False unless this is a signal trampoline, in which only an interrupted thread can be midway. */
bool sm_rule_draft_signal(const struct sm_arch *arch, const struct sm_code *code, bool interrupted,
			  struct sm_rule_draft *ret);
