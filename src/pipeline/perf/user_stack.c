#include "pipeline/perf/user_stack.h"

void sm_user_stack_free(struct sm_user_stack *stack)
{
	sm_unwinder_free(stack->unwinder);
	sm_vec_free(&stack->addresses);
}

static struct sm_error *add_callers(struct sm_user_stack *stack, struct sm_words chain,
				    size_t first)
{
	for (size_t i = first; i < chain.count; i++)
		SM_TRY_ALLOC(sm_vec_push(&stack->addresses, sm_word(chain, i) - 1));
	return NULL;
}

/* perf adds the link register to frame-pointer recordings of AArch64, for a leaf's caller. */
static struct sm_error *add_leaf_caller(struct sm_user_stack *stack, struct sm_snapshot *snapshot,
					struct sm_words chain)
{
	uint64_t caller;
	if (snapshot->arch != &sm_arch_aarch64 || !chain.count)
		return NULL;
	sm_register_set(&snapshot->state.registers, snapshot->arch->pc, sm_word(chain, 0));
	SM_TRY(sm_unwind_link_register(stack->unwinder, snapshot, &caller));
	if (!caller || (chain.count > 1 && caller == sm_word(chain, 1)))
		return NULL;
	SM_TRY_ALLOC(sm_vec_push(&stack->addresses, sm_word(chain, 0)) &&
		     sm_vec_push(&stack->addresses, caller - 1));
	return add_callers(stack, chain, 1);
}

static bool is_mapped(struct sm_words chain, size_t index, struct sm_space space)
{
	return index < chain.count && sm_space_find(space, sm_word(chain, index) - 1);
}

/* Where the chain goes on after agreeing with the unwound callers from `first` on; or 0. */
static size_t find_sequel(struct sm_unwound unwound, size_t first, struct sm_words chain,
			  struct sm_space space)
{
	size_t next = 1;
	for (size_t i = first; i < unwound.count; i++, next++)
		if (next >= chain.count || sm_word(chain, next) - 1 != unwound.addresses[i])
			return 0;
	return is_mapped(chain, next, space) ? next : 0;
}

static struct sm_error *unwind(struct sm_user_stack *stack, struct sm_snapshot *snapshot,
			       struct sm_words chain)
{
	static const enum sm_stat reasons[] = {
		[SM_END_COPY_TOO_SMALL] = SM_STAT_TRUNCATED_COPY_TOO_SMALL,
		[SM_END_BINARY_MISSING] = SM_STAT_TRUNCATED_BINARY_MISSING,
		[SM_END_NO_RULE] = SM_STAT_TRUNCATED_NO_RULE,
		[SM_END_BAD_STACK] = SM_STAT_TRUNCATED_BAD_STACK,
		[SM_END_SWITCH] = SM_STAT_TRUNCATED_BAD_STACK,
	};
	struct sm_unwound unwound;
	SM_TRY(sm_unwind(stack->unwinder, snapshot, &unwound));
	SM_TRY_ALLOC(sm_vec_append(&stack->addresses, unwound.addresses, unwound.count));
	if (unwound.ending == SM_END_ROOT)
		return NULL;

	/* Frame pointers reach past the copy, but skip the caller of a leaf without a frame. */
	size_t sequel = find_sequel(unwound, 1, chain, snapshot->space);
	if (!sequel && unwound.count > 2)
		sequel = find_sequel(unwound, 2, chain, snapshot->space);
	/* A leaf that switches stacks may be such a one, and there is no caller to tell by. */
	if (sequel && !(unwound.ending == SM_END_SWITCH && unwound.count == 1)) {
		struct sm_words sound = chain;
		for (sound.count = (uint32_t)sequel;
		     is_mapped(chain, sound.count, snapshot->space);)
			sound.count++;
		SM_TRY(add_callers(stack, sound, sequel));
		/* Code without frame pointers sends the chain astray, and the root is not reached.
		 */
		if ((stack->ends_with_chain = sound.count == chain.count))
			return NULL;
	}
	stack->is_truncated = true;
	stack->reason = reasons[unwound.ending];
	return NULL;
}

static bool can_unwind(const struct sm_snapshot *snapshot)
{
	const struct sm_arch *arch = snapshot->arch;
	uint64_t known = arch ? snapshot->state.registers.known : 0;
	return arch && known >> arch->pc & 1 && known >> arch->sp & 1;
}

struct sm_error *sm_user_stack_build(struct sm_user_stack *stack, struct sm_space space,
				     const struct sm_perf_sample *sample, struct sm_words chain)
{
	const struct sm_unwinding *shared = stack->shared;
	struct sm_snapshot snapshot;
	stack->addresses.count = 0;
	stack->is_truncated = false;
	stack->ends_with_chain = !sm_event_copies_stack(sample->id.event);
	SM_TRY_ALLOC(stack->unwinder || (stack->unwinder = sm_unwinder_new(shared->tables)));
	SM_TRY(sm_snapshot_of(shared->tables, shared->family, sample, space, &snapshot));

	if (stack->ends_with_chain)
		return add_leaf_caller(stack, &snapshot, chain);
	if (can_unwind(&snapshot))
		return unwind(stack, &snapshot, chain);
	stack->ends_with_chain = chain.count;
	stack->is_truncated = !chain.count;
	stack->reason = SM_STAT_TRUNCATED_UNSUPPORTED;
	return NULL;
}
