#include "unwind/go.h"

enum { LARGEST_FRAME = 1 << 30 };

/* By name, because the table's numbers for these functions differ between releases. */
static bool is(const struct sm_go_function *function, const char *name)
{
	return strcmp(function->name, name) == 0;
}

/* The scheduler, below mcall, works for no goroutine. A signal handler does have a caller. */
static bool is_root(const struct sm_go_function *function)
{
	return function->flags & SM_GO_TOP_FRAME ? !is(function, "runtime.sigtramp")
						 : is(function, "runtime.mcall");
}

/* A signal handler makes it look as if the interrupted instruction had called these. */
static bool is_injected(const struct sm_go_function *function)
{
	return is(function, "runtime.sigpanic") ||
	       (is(function, "runtime.asyncPreempt") && function->flags & SM_GO_ASSEMBLY);
}

/* Negative if the table does not say. */
static int32_t frame_size_at(const struct sm_go_table *table, const struct sm_go_function *function,
			     uint64_t address)
{
	struct sm_go_series sizes = sm_go_series(table, function, function->frame_sizes);
	while (sm_go_next_run(&sizes))
		if (address - function->entry < sizes.run.end)
			return sizes.run.value <= LARGEST_FRAME ? sizes.run.value : -1;
	return -1;
}

static int32_t size_after_prologue(const struct sm_go_table *table,
				   const struct sm_go_function *function)
{
	struct sm_go_series sizes = sm_go_series(table, function, function->frame_sizes);
	while (sm_go_next_run(&sizes))
		if (sizes.run.value > 0 && sizes.run.value <= LARGEST_FRAME)
			return sizes.run.value;
	return 0;
}

static bool keeps_frame_pointers(const struct sm_arch *arch)
{
	return arch->word_size == 8;
}

/* In older releases a prologue made room first, and then did `mov %rbp, N(%rsp)`. */
static bool is_about_to_save_rbp(const struct sm_code *code)
{
	return (sm_code_read(code, 0, 4) & 0xff3fffff) == 0x242c8948;
}

/* The call pushed the return address, and the frame pointer is saved below it. */
static void draft_x86(const struct sm_arch *arch, const struct sm_code *code, int32_t size,
		      struct sm_rule_draft *ret)
{
	sm_rule_draft_entry(arch, ret);
	ret->rule.cfa.offset += size;
	if (size && keeps_frame_pointers(arch) && !is_about_to_save_rbp(code))
		sm_rule_draft_save(ret, arch->fp, -16);
}

/* The link register is saved at the bottom of the frame, and the frame pointer just outside. */
static void draft_arm(const struct sm_arch *arch, int32_t size, bool injected,
		      struct sm_rule_draft *ret)
{
	/* The handler pushed the link register, to put the interrupted address there. */
	int32_t pushed = !injected ? 0 : arch->word_size == 8 ? 16 : 4, bottom = -size - pushed;
	sm_rule_draft_start(ret, arch->sp, -bottom, injected ? arch->pc : arch->lr);
	if (injected) {
		sm_rule_draft_set(ret, (struct sm_recipe){ SM_REGISTER_PLUS, arch->pc, arch->lr });
		sm_rule_draft_save(ret, arch->lr, -pushed);
	}
	if (size)
		sm_rule_draft_save(ret, ret->rule.return_register, bottom);
	if (size && keeps_frame_pointers(arch))
		sm_rule_draft_save(ret, arch->fp, bottom - 8);
}

/*
 * Nothing says where in the function the stack pointer leaves its frame. The frame pointer stays,
 * and a function without a frame may not have left yet.
 */
static enum sm_go_frame_kind adjust_for_switch(const struct sm_go_table *table,
					       const struct sm_go_function *function,
					       const struct sm_arch *arch, int32_t size,
					       bool interrupted, struct sm_rule_draft *draft)
{
	if (!size)
		return interrupted ? SM_GO_FRAME_SWITCH : SM_GO_FRAME_DEAD_END;
	if (!keeps_frame_pointers(arch))
		return SM_GO_FRAME_DEAD_END;
	if (arch->lr == SM_NO_REGISTER) {
		draft->rule.cfa.offset = 16;
	} else {
		size = size_after_prologue(table, function);
		draft_arm(arch, size, false, draft);
		draft->rule.cfa.offset += 8;
	}
	draft->rule.cfa.base = arch->fp;
	return SM_GO_FRAME_SWITCH;
}

void sm_go_frame_at(const struct sm_go_table *table, const struct sm_arch *arch,
		    const struct sm_code *code, bool interrupted, struct sm_go_frame *ret)
{
	struct sm_go_function function;
	uint64_t inside = code->address - !interrupted;
	ret->kind = SM_GO_FRAME_UNKNOWN;
	if (!sm_go_function_at(table, inside, &function))
		return;
	int32_t size = frame_size_at(table, &function, inside);
	if (size < 0)
		return;

	bool injected = is_injected(&function);
	if (arch->lr == SM_NO_REGISTER)
		draft_x86(arch, code, size, &ret->draft);
	else
		draft_arm(arch, size, injected, &ret->draft);
	/* It makes up a caller on the goroutine's stack, and so has a valid frame on both. */
	bool is_callback = is(&function, "runtime.cgocallback") && function.flags & SM_GO_ASSEMBLY;
	ret->draft.rule.is_injected = injected || is_callback;
	ret->offset = (uint32_t)(code->address - function.entry);

	if (is_root(&function))
		ret->kind = SM_GO_FRAME_ROOT;
	else if (function.flags & SM_GO_WRITES_SP && !is_callback)
		ret->kind =
			adjust_for_switch(table, &function, arch, size, interrupted, &ret->draft);
	else
		ret->kind = SM_GO_FRAME_PLAIN;
}
