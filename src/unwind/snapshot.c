#include "unwind/snapshot.h"

/* The registers that perf asks for, where no other architecture has the same. */
#define X86_64_MASK UINT64_C(0xff0fff)
#define AARCH64_MASK UINT64_C(0x1ffffffff)
#define AARCH64_VECTOR_GRANULE (UINT64_C(1) << 46)

static const struct sm_arch *const members[][2] = {
	[SM_FAMILY_X86] = { &sm_arch_i386, &sm_arch_x86_64 },
	[SM_FAMILY_ARM] = { &sm_arch_arm, &sm_arch_aarch64 },
	[SM_FAMILY_OTHER] = { NULL, NULL },
};

enum sm_family sm_family_named(const char *name)
{
	if (!name || !*name)
		return SM_FAMILY_UNKNOWN;
	if (sm_starts_with(name, "x86") || (name[0] == 'i' && sm_ends_with(name, "86")))
		return SM_FAMILY_X86;
	return sm_starts_with(name, "arm") || sm_starts_with(name, "aarch64") ? SM_FAMILY_ARM
									      : SM_FAMILY_OTHER;
}

static enum sm_family family_by_mask(uint64_t mask)
{
	if (mask == X86_64_MASK)
		return SM_FAMILY_X86;
	return (mask & ~AARCH64_VECTOR_GRANULE) == AARCH64_MASK ? SM_FAMILY_ARM : SM_FAMILY_UNKNOWN;
}

static void fill(enum sm_family family, const struct sm_perf_sample *sample,
		 struct sm_snapshot *ret)
{
	const struct sm_arch *arch = members[family][!!(sample->regs_abi & SM_REGS_ABI_64)];
	struct sm_state *state = &ret->state;
	ret->arch = arch;
	if (!arch)
		return;
	*state = (struct sm_state){ .stack = { .bytes = sample->stack,
					       .size = sample->stack_size,
					       .word_size = arch->word_size,
					       .swap = sample->regs.swap,
					       .is_full = sample->stack_is_full } };
	uint64_t mask = sample->id.event->user_regs_mask;
	for (size_t i = 0; i < sample->regs.count; i++, mask &= mask - 1) {
		int bit = __builtin_ctzll(mask);
		if (bit < arch->perf_count && arch->from_perf[bit] != SM_NO_REGISTER)
			sm_register_set(&state->registers, arch->from_perf[bit],
					sm_state_wrap(state, sm_word(sample->regs, i)));
	}
	state->stack.start = state->registers.values[arch->sp];
}

/* Whether what the snapshot takes for the program counter lies in a binary of its machine. */
static struct sm_error *is_plausible(const struct sm_unwind_tables *tables,
				     const struct sm_snapshot *snapshot, bool *ret)
{
	uint64_t pc = snapshot->state.registers.values[snapshot->arch->pc];
	const struct sm_extent *extent = sm_space_find(snapshot->space, pc);
	struct sm_unwind_table *table = extent ? sm_unwind_table_of(tables, extent->mapping) : NULL;
	uint16_t machine = EM_NONE;
	if (table)
		SM_TRY(sm_unwind_table_machine(table, &machine));
	*ret = machine == snapshot->arch->machine;
	return NULL;
}

struct sm_error *sm_snapshot_of(const struct sm_unwind_tables *tables, enum sm_family family,
				const struct sm_perf_sample *sample, struct sm_space space,
				struct sm_snapshot *ret)
{
	ret->space = space;
	if (family == SM_FAMILY_UNKNOWN)
		family = family_by_mask(sample->id.event->user_regs_mask);
	if (family != SM_FAMILY_UNKNOWN) {
		fill(family, sample, ret);
		return NULL;
	}
	for (family = SM_FAMILY_X86; family < SM_FAMILY_OTHER; family++) {
		bool plausible;
		fill(family, sample, ret);
		SM_TRY(is_plausible(tables, ret, &plausible));
		if (plausible)
			return NULL;
	}
	ret->arch = NULL;
	return NULL;
}
