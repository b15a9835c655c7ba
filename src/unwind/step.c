#include "unwind/step.h"

#include "unwind/expression.h"

static bool follow(struct sm_state *state, const struct sm_recipe *recipe, uint64_t cfa,
		   uint64_t *ret)
{
	switch (recipe->kind) {
	case SM_AT_CFA:
	case SM_CFA_PLUS:
		*ret = cfa;
		break;
	case SM_REGISTER_PLUS:
		if (!sm_register_get(&state->registers, recipe->base, ret))
			return false;
		break;
	default:
		if (!sm_evaluate(state, recipe->operations, recipe->operation_count, cfa, ret))
			return false;
	}
	*ret = sm_state_wrap(state, *ret + recipe->offset);
	return true;
}

static inline void load(struct sm_state *state, const struct sm_rule *rule, unsigned target,
			uint64_t address, struct sm_registers *caller)
{
	uint64_t value;
	if (sm_likely(sm_state_read(state, address, &value)))
		sm_register_set(caller, target, value);
	/* Compilers do not note the pops of an epilogue: below the stack, it is already back. */
	else if (address > state->stack.start || target == rule->return_register)
		sm_register_forget(caller, target);
}

/*
 * In a function that realigns its stack, gcc's rules go on pointing at the frame pointer after the
 * epilogue has restored it. They then lead out of the frame, where nothing of it can be saved.
 */
static bool is_outdated(const struct sm_rule *rule, const struct sm_recipe *recipe,
			uint64_t address, uint64_t cfa)
{
	return recipe->kind == SM_AT_EXPRESSION && address >= cfa && !rule->is_signal &&
	       recipe->target != rule->return_register;
}

/* These recipes may read registers, so they must all see the callee's. */
static bool apply_any(struct sm_state *state, const struct sm_rule *rule, unsigned sp)
{
	struct sm_registers caller = state->registers;
	uint64_t cfa, value;
	if (!follow(state, &rule->cfa, 0, &cfa))
		return false;
	sm_register_set(&caller, sp, cfa);
	for (size_t i = 0; i < rule->saved_count; i++) {
		const struct sm_recipe *recipe = &rule->saved[i];
		if (!follow(state, recipe, cfa, &value))
			sm_register_forget(&caller, recipe->target);
		else if (recipe->kind != SM_AT_CFA && recipe->kind != SM_AT_EXPRESSION)
			sm_register_set(&caller, recipe->target, value);
		else if (!is_outdated(rule, recipe, value, cfa))
			load(state, rule, recipe->target, value, &caller);
	}
	state->registers = caller;
	return true;
}

bool sm_state_apply(struct sm_state *state, const struct sm_rule *rule, unsigned sp)
{
	if (sm_unlikely(!rule->is_ordinary))
		return apply_any(state, rule, sp);
	uint64_t cfa;
	if (!sm_register_get(&state->registers, rule->cfa.base, &cfa))
		return false;
	cfa = sm_state_wrap(state, cfa + rule->cfa.offset);
	sm_register_set(&state->registers, sp, cfa);
	for (size_t i = 0; i < rule->saved_count; i++)
		load(state, rule, rule->saved[i].target, cfa + rule->saved[i].offset,
		     &state->registers);
	return true;
}
