#include "unwind/unwinder.h"

#include "record/change.h"
#include "unwind/site_cache.h"
#include "unwind/step.h"
#include <sys/mman.h>

enum {
	/* An address further than this past the copy is not taken to be on the same stack. */
	LARGEST_FRAME = 8 << 20,
	MOST_PUSHED_BY_STUB = 2,
};

struct sm_unwinder {
	SM_VEC(uint64_t) addresses;
	struct sm_site_cache sites;
};

struct frame {
	uint64_t pc; /* with its Thumb bit */
	struct sm_site site;
	bool interrupted; /* else `pc` is a return address */
};

struct walk {
	struct sm_site_cache *sites;
	const struct sm_arch *arch;
	struct sm_space space;
	struct sm_state *state;
	struct sm_extent extent; /* the latest with code; most callers lie in their callee's */
	struct frame frame;
	uint64_t floor;	       /* the stack pointer, or the least that it can be */
	bool by_frame_pointer; /* how this frame was reached */
	enum sm_ending ending;
};

struct sm_unwinder *sm_unwinder_new(const struct sm_unwind_tables *tables)
{
	struct sm_unwinder *unwinder = sm_new_table(sizeof(*unwinder));
	if (unwinder)
		unwinder->sites.tables = tables;
	return unwinder;
}

void sm_unwinder_free(struct sm_unwinder *unwinder)
{
	if (unwinder)
		sm_vec_free(&unwinder->addresses);
	free(unwinder);
}

static inline bool find_code(struct walk *walk, uint64_t address)
{
	if (sm_likely(address - walk->extent.start < walk->extent.limit - walk->extent.start))
		return true;
	const struct sm_extent *extent = sm_space_find(walk->space, address);
	if (!extent || !(extent->protection & PROT_EXEC))
		return false;
	walk->extent = *extent;
	return true;
}

/* A signature fills the bits above the kernel's size of an address, which is not recorded. */
static bool find_signed_code(struct walk *walk, uint64_t *address)
{
	static const uint8_t sizes[] = { 52, 48, 47, 42, 39, 36 };
	for (size_t i = 0; i < sizeof(sizes); i++) {
		*address &= (UINT64_C(1) << sizes[i]) - 1;
		if (find_code(walk, *address - 1))
			return true;
	}
	return false;
}

/* False if there is no code at `pc`. Inlined, so that a frame stays in registers. */
__attribute__((always_inline)) static inline bool look_up(struct walk *walk, uint64_t pc,
							  bool interrupted, struct frame *ret)
{
	if (!find_code(walk, pc - !interrupted) &&
	    !(walk->arch->signs_pointers && !interrupted && find_signed_code(walk, &pc)))
		return false;
	*ret = (struct frame){ pc,
			       sm_site_at(walk->sites, walk->arch, &walk->extent, pc, interrupted),
			       interrupted };
	return true;
}

/* For a word that is only presumed to be a return address. */
static bool look_up_guess(struct walk *walk, uint64_t word, struct frame *ret)
{
	return look_up(walk, word, false, ret) && !ret->site.is_no_return_address;
}

static bool stop(struct walk *walk, enum sm_ending ending)
{
	walk->ending = ending;
	return false;
}

/* Blames the copy's size if `address` is a little past its end, and else `otherwise`. */
static bool stop_outside(struct walk *walk, uint64_t address, enum sm_ending otherwise)
{
	const struct sm_stack_copy *stack = &walk->state->stack;
	bool just_past = address - (stack->start + stack->size - stack->word_size) < LARGEST_FRAME;
	return stop(walk,
		    address && just_past && stack->is_full ? SM_END_COPY_TOO_SMALL : otherwise);
}

/*
 * On AArch64 a frame record may lie anywhere in its frame, so following one loses the stack
 * pointer. A rule that says where this frame's own record lies gives it back.
 */
static bool recover_stack_pointer(struct walk *walk, const struct sm_rule *rule)
{
	const struct sm_arch *arch = walk->arch;
	struct sm_registers *registers = &walk->state->registers;
	const struct sm_recipe *link = sm_rule_recipe(rule, arch->fp);
	const struct sm_recipe *address = sm_rule_recipe(rule, rule->return_register);
	uint64_t record;
	if (!rule->is_ordinary || rule->is_signal || !link || !address ||
	    address->offset != (int64_t)link->offset + arch->word_size ||
	    !sm_register_get(registers, arch->fp, &record))
		return false;
	sm_register_set(registers, arch->sp, record - link->offset - rule->cfa.offset);
	return true;
}

__attribute__((always_inline)) static inline bool step_by_rule(struct walk *walk)
{
	const struct sm_arch *arch = walk->arch;
	const struct sm_rule *rule = walk->frame.site.rule;
	struct sm_state *state = walk->state;
	bool exact = walk->frame.site.kind == SM_SITE_EXACT;
	uint64_t sp, pc;

	if (sm_unlikely(!sm_register_get(&state->registers, arch->sp, &sp)) &&
	    rule->cfa.base == arch->sp) {
		exact = false;
		if (!recover_stack_pointer(walk, rule))
			return stop(walk, SM_END_NO_RULE);
	}
	enum sm_ending failure = exact ? SM_END_BAD_STACK : SM_END_NO_RULE;
	state->missed = 0;
	if (!sm_state_apply(state, rule, arch->sp) ||
	    !sm_register_get(&state->registers, rule->return_register, &pc) ||
	    !sm_register_get(&state->registers, arch->sp, &sp))
		return stop_outside(walk, state->missed, failure);

	/* Only a leaf can do without stack, and only a signal can lead to another stack. */
	bool advances = rule->is_signal ? sp > walk->floor || sp < state->stack.start
					: sp > walk->floor ||
						  (sp == walk->floor && walk->frame.interrupted);
	if (!advances)
		return stop(walk, failure);
	if (!pc && exact && !rule->is_signal)
		return stop(walk, SM_END_ROOT);
	bool interrupted = rule->is_signal || rule->is_injected;
	if (!look_up(walk, pc, interrupted, &walk->frame) ||
	    (!exact && walk->frame.site.is_no_return_address))
		return stop(walk, failure);

	/* The call overwrote the link register; a caller that relied on it would loop. */
	if (arch->lr != SM_NO_REGISTER && !interrupted)
		sm_register_forget(&state->registers, arch->lr);
	sm_register_set(&state->registers, arch->pc, walk->frame.pc);
	walk->floor = sp;
	walk->by_frame_pointer = false;
	return true;
}

/* The stack that Go's runtime came from is seldom in the copy, and a larger copy is no cure. */
static bool step_over_switch(struct walk *walk)
{
	const struct frame *frame = &walk->frame;
	uint64_t entry = frame->pc - frame->site.offset_in_function;
	return (frame->site.rule && step_by_rule(walk) &&
		frame->pc + frame->site.callee == entry) ||
	       stop(walk, SM_END_SWITCH);
}

/* Each linker pushes at its own points, but what it pushes is never an address of code. */
static void drop_stub_words(struct walk *walk)
{
	struct frame caller;
	uint64_t sp = walk->floor, word;
	for (int i = 0; i < MOST_PUSHED_BY_STUB && sm_state_read(walk->state, sp, &word) &&
			!look_up_guess(walk, word, &caller);
	     i++)
		sp += walk->arch->word_size;
	sm_register_set(&walk->state->registers, walk->arch->sp, sp);
}

/* After a step without a rule, which tells nothing of the registers that the callee saved. */
static bool arrive(struct walk *walk, struct frame caller, uint64_t floor, uint64_t fp)
{
	struct sm_registers *registers = &walk->state->registers;
	registers->known = 0;
	sm_register_set(registers, walk->arch->fp, fp);
	sm_register_set(registers, walk->arch->pc, caller.pc);
	if (walk->arch->lr == SM_NO_REGISTER)
		sm_register_set(registers, walk->arch->sp, floor);
	walk->frame = caller;
	walk->floor = floor;
	return true;
}

/* A function has no frame yet if it was called directly, and has not set one up since. */
static bool step_from_frameless(struct walk *walk, uint64_t fp)
{
	const struct sm_arch *arch = walk->arch;
	bool pushed = arch->lr == SM_NO_REGISTER;
	struct frame caller;
	uint64_t word;
	if (!(pushed ? sm_state_read(walk->state, walk->floor, &word)
		     : sm_register_get(&walk->state->registers, arch->lr, &word)) ||
	    !look_up_guess(walk, word, &caller) || !caller.site.callee ||
	    walk->frame.pc - (caller.pc + caller.site.callee) >= walk->frame.site.frameless_reach)
		return false;
	return arrive(walk, caller, walk->floor + (pushed ? arch->word_size : 0), fp);
}

/*
 * Code that leaves the frame pointer alone passes on an ancestor's record, and following that would
 * skip frames. It shows when the call that the record returns from went to code that has rules.
 */
static bool called_other_code(struct walk *walk, const struct frame *caller)
{
	struct frame callee;
	return caller->site.callee &&
	       look_up(walk, caller->pc + caller->site.callee, true, &callee) &&
	       callee.site.kind == SM_SITE_EXACT;
}

static bool step_by_frame_pointer(struct walk *walk)
{
	const struct sm_arch *arch = walk->arch;
	struct frame caller;
	uint64_t fp, next_fp, word;
	if (arch->fp == SM_NO_REGISTER || !sm_register_get(&walk->state->registers, arch->fp, &fp))
		return stop(walk, SM_END_NO_RULE);
	if (walk->frame.site.frameless_reach && step_from_frameless(walk, fp))
		return true;
	if (!fp && walk->by_frame_pointer)
		return stop(walk, SM_END_ROOT);
	if (fp < walk->floor || fp % arch->word_size)
		return stop(walk, SM_END_NO_RULE);
	if (!sm_state_read(walk->state, fp, &next_fp) ||
	    !sm_state_read(walk->state, fp + arch->word_size, &word))
		return stop_outside(walk, walk->state->missed, SM_END_NO_RULE);
	if (!look_up_guess(walk, word, &caller) || called_other_code(walk, &caller))
		return stop(walk, SM_END_NO_RULE);
	walk->by_frame_pointer = true;
	return arrive(walk, caller, fp + 2 * arch->word_size, next_fp);
}

/*
 * On x86-64 it takes one word of stack around its call, so alignment tells how far it has come.
 * Later versions keep a frame pointer in that word. It changes no other register.
 */
static bool step_from_python_trampoline(struct walk *walk)
{
	struct sm_registers *registers = &walk->state->registers;
	uint64_t slot = walk->floor | 8, word, fp;
	if (!sm_state_read(walk->state, slot, &word))
		return stop_outside(walk, slot, SM_END_BAD_STACK);
	if (!look_up_guess(walk, word, &walk->frame))
		return stop(walk, SM_END_NO_RULE);
	if (sm_register_get(registers, walk->arch->fp, &fp) && fp == slot - 8 &&
	    sm_state_read(walk->state, fp, &fp))
		sm_register_set(registers, walk->arch->fp, fp);
	walk->floor = slot + 8;
	sm_register_set(registers, walk->arch->sp, walk->floor);
	sm_register_set(registers, walk->arch->pc, word);
	return true;
}

/* Moves to the caller, or says why not. */
static bool step(struct walk *walk)
{
	const struct sm_stack_copy *stack = &walk->state->stack;
	enum sm_site_kind kind = walk->frame.site.kind;
	if (kind == SM_SITE_ROOT)
		return stop(walk, SM_END_ROOT);
	if (kind == SM_SITE_MISSING)
		return stop(walk, SM_END_BINARY_MISSING);
	if (walk->floor - stack->start > stack->size)
		return stop_outside(walk, walk->floor, SM_END_BAD_STACK);
	if (kind == SM_SITE_BARE && walk->arch == &sm_arch_x86_64 &&
	    find_code(walk, walk->frame.pc) && walk->extent.protection & SM_PROTECTION_TRAMPOLINES)
		return step_from_python_trampoline(walk);
	if (kind == SM_SITE_BARE)
		return step_by_frame_pointer(walk);
	if (kind == SM_SITE_SWITCH)
		return step_over_switch(walk);
	if (kind == SM_SITE_STUB && walk->arch->lr == SM_NO_REGISTER)
		drop_stub_words(walk);
	return step_by_rule(walk);
}

/* A handler returns to the first byte of its trampoline, which no call precedes. */
static uint64_t address_of(const struct walk *walk)
{
	const struct frame *frame = &walk->frame;
	bool exact = frame->interrupted || (frame->site.rule && frame->site.rule->is_signal);
	return (frame->pc & ~(uint64_t)walk->arch->has_thumb_bit) - !exact;
}

/* False if the thread was in no code. */
static bool start(struct sm_unwinder *unwinder, struct sm_snapshot *snapshot, struct walk *ret)
{
	const struct sm_arch *arch = snapshot->arch;
	const uint64_t *values = snapshot->state.registers.values;
	sm_site_cache_refresh(&unwinder->sites);
	*ret = (struct walk){
		.sites = &unwinder->sites,
		.arch = arch,
		.space = snapshot->space,
		.state = &snapshot->state,
		.frame = { .pc = values[arch->pc], .interrupted = true },
		.floor = values[arch->sp],
		.ending = SM_END_BAD_STACK,
	};
	return look_up(ret, ret->frame.pc, true, &ret->frame);
}

struct sm_error *sm_unwind(struct sm_unwinder *unwinder, struct sm_snapshot *snapshot,
			   struct sm_unwound *ret)
{
	/* Every true frame but the first and the last takes a word of the copy. */
	size_t most = snapshot->state.stack.size / snapshot->arch->word_size + 3, count = 0;
	SM_TRY_ALLOC(sm_vec_reserve(&unwinder->addresses, most));
	uint64_t *addresses = unwinder->addresses.items;
	struct walk walk;
	bool in_code = start(unwinder, snapshot, &walk);
	do
		addresses[count++] = address_of(&walk);
	while (in_code && count < most && step(&walk));
	*ret = (struct sm_unwound){ addresses, count, walk.ending };
	return sm_take(unwinder->sites.error);
}

struct sm_error *sm_unwind_link_register(struct sm_unwinder *unwinder, struct sm_snapshot *snapshot,
					 uint64_t *ret)
{
	struct walk walk;
	struct frame caller;
	uint64_t word;
	const struct sm_rule *rule = start(unwinder, snapshot, &walk) ? walk.frame.site.rule : NULL;
	unsigned lr = snapshot->arch->lr;
	bool found = rule && !rule->is_root && rule->return_register == lr &&
		     !sm_rule_recipe(rule, lr) &&
		     sm_register_get(&snapshot->state.registers, lr, &word) &&
		     look_up_guess(&walk, word, &caller);
	*ret = found ? caller.pc : 0;
	return sm_take(unwinder->sites.error);
}
