/* What is known of a thread in one frame: some of its registers, and the top of its stack. */
#pragma once

#include "base/cursor.h"
#include "unwind/rule.h"

struct sm_registers {
	uint64_t known; /* a bit for each */
	uint64_t values[SM_REGISTER_COUNT];
};

struct sm_stack_copy {
	const uint8_t *bytes;
	uint64_t start, size;
	uint8_t word_size;
	bool swap;
	bool is_full; /* it has the size that was asked for, so a larger one would hold more */
};

struct sm_state {
	struct sm_registers registers;
	struct sm_stack_copy stack;
	uint64_t missed; /* the last address that was needed and lay outside the copy, or 0 */
};

static inline bool sm_register_get(const struct sm_registers *registers, unsigned number,
				   uint64_t *ret)
{
	*ret = registers->values[number];
	return registers->known >> number & 1;
}

static inline void sm_register_set(struct sm_registers *registers, unsigned number, uint64_t value)
{
	registers->values[number] = value;
	registers->known |= UINT64_C(1) << number;
}

static inline void sm_register_forget(struct sm_registers *registers, unsigned number)
{
	registers->known &= ~(UINT64_C(1) << number);
}

/* Cuts the result of a sum to the size of a word. */
static inline uint64_t sm_state_wrap(const struct sm_state *state, uint64_t value)
{
	return state->stack.word_size == 8 ? value : (uint32_t)value;
}

static inline bool sm_state_read(struct sm_state *state, uint64_t address, uint64_t *ret)
{
	const struct sm_stack_copy *stack = &state->stack;
	uint64_t offset = address - stack->start;
	if (sm_unlikely(offset > stack->size || stack->size - offset < stack->word_size)) {
		state->missed = address;
		return false;
	}
	*ret = stack->word_size == 8 ? sm_load_u64(stack->bytes + offset, stack->swap)
				     : sm_load_u32(stack->bytes + offset, stack->swap);
	return true;
}
