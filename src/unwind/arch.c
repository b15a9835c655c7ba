#include "unwind/arch.h"

void sm_rule_draft_entry(const struct sm_arch *arch, struct sm_rule_draft *ret)
{
	if (arch->lr != SM_NO_REGISTER) {
		sm_rule_draft_start(ret, arch->sp, 0, arch->lr);
		return;
	}
	sm_rule_draft_start(ret, arch->sp, arch->word_size, arch->pc);
	sm_rule_draft_save(ret, arch->pc, -arch->word_size);
}

bool sm_rule_draft_signal(const struct sm_arch *arch, const struct sm_code *code, bool interrupted,
			  struct sm_rule_draft *ret)
{
	for (size_t i = 0; i < arch->trampoline_count; i++) {
		const struct sm_trampoline *trampoline = &arch->trampolines[i];
		struct sm_text bytes = trampoline->code;
		bool midway = interrupted && trampoline->system_call_at &&
			      sm_code_equals(code, -trampoline->system_call_at, bytes);
		if (!midway && !sm_code_equals(code, 0, bytes))
			continue;
		sm_rule_draft_start(ret, arch->sp, trampoline->context_offset, arch->pc);
		ret->rule.is_signal = true;
		for (int word = 0; word < trampoline->word_count; word++)
			sm_rule_draft_save(ret,
					   trampoline->layout ? trampoline->layout[word] : word,
					   word * arch->word_size);
		return true;
	}
	return false;
}
