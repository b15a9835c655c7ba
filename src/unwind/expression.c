#include "unwind/expression.h"

#include <dwarf.h>

enum {
	MOST_VALUES = 32,
	MOST_STEPS = 1000,
	JUMP_SIZE = 3,
};

static bool find_target(const Dwarf_Op *ops, size_t count, const Dwarf_Op *jump, uint64_t *ret)
{
	uint64_t offset = jump->offset + JUMP_SIZE + (int16_t)jump->number;
	for (*ret = 0; *ret < count; ++*ret)
		if (ops[*ret].offset == offset)
			return true;
	return offset > ops[count - 1].offset;
}

/* Folds the many ways to push a constant or a register into one of each. */
bool sm_translate_expression(const Dwarf_Op *ops, size_t count, struct sm_operation *ret)
{
	for (size_t i = 0; i < count; i++) {
		const Dwarf_Op *op = &ops[i];
		ret[i] = (struct sm_operation){ op->number, op->atom, 0 };
		switch (op->atom) {
		case DW_OP_lit0 ... DW_OP_lit31:
			ret[i] = (struct sm_operation){ op->atom - DW_OP_lit0, DW_OP_constu, 0 };
			break;
		case DW_OP_const1u ... DW_OP_consts:
			ret[i].code = DW_OP_constu;
			break;
		case DW_OP_breg0 ... DW_OP_breg31:
			ret[i] = (struct sm_operation){ op->number, DW_OP_bregx,
							op->atom - DW_OP_breg0 };
			break;
		case DW_OP_bregx:
			if (op->number >= SM_REGISTER_COUNT)
				return false;
			ret[i] = (struct sm_operation){ op->number2, DW_OP_bregx, op->number };
			break;
		case DW_OP_skip:
		case DW_OP_bra:
			if (!find_target(ops, count, op, &ret[i].operand))
				return false;
			break;
		default:
			break;
		}
	}
	return true;
}

/* As with a cursor, failure sticks. */
struct machine {
	struct sm_state *state;
	uint64_t values[MOST_VALUES];
	size_t depth;
	bool failed;
};

static void push(struct machine *machine, uint64_t value)
{
	machine->failed |= machine->depth == MOST_VALUES;
	if (!machine->failed)
		machine->values[machine->depth++] = sm_state_wrap(machine->state, value);
}

static uint64_t peek(struct machine *machine, uint64_t below_top)
{
	machine->failed |= below_top >= machine->depth;
	return machine->failed ? 0 : machine->values[machine->depth - 1 - below_top];
}

static uint64_t pop(struct machine *machine)
{
	uint64_t value = peek(machine, 0);
	machine->depth -= !machine->failed;
	return value;
}

static int64_t with_sign(const struct machine *machine, uint64_t value)
{
	return machine->state->stack.word_size == 8 ? (int64_t)value : (int32_t)value;
}

static uint64_t combine(struct machine *machine, uint32_t code)
{
	uint64_t b = pop(machine), a = pop(machine);
	int64_t signed_a = with_sign(machine, a), signed_b = with_sign(machine, b);
	switch (code) {
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_div:
		if (!b)
			break;
		return signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b);
	case DW_OP_mod:
		if (!b)
			break;
		return a % b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_shra:
		return signed_a >> SM_MIN(b, 63);
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return signed_a < signed_b;
	case DW_OP_le:
		return signed_a <= signed_b;
	case DW_OP_gt:
		return signed_a > signed_b;
	case DW_OP_ge:
		return signed_a >= signed_b;
	default:
		break;
	}
	machine->failed = true;
	return 0;
}

static uint64_t dereference(struct machine *machine, uint64_t size)
{
	const struct sm_stack_copy *stack = &machine->state->stack;
	uint64_t address = pop(machine), word = 0;
	machine->failed |=
		!size || size > stack->word_size || !sm_state_read(machine->state, address, &word);
	if (machine->failed)
		return 0;
	bool big_endian = stack->swap != SM_HOST_IS_BIG_ENDIAN;
	return big_endian ? word >> 8 * (stack->word_size - size)
			  : word & UINT64_MAX >> (64 - 8 * size);
}

/* Moves the top value below the `count` that follow it. */
static void sink(struct machine *machine, size_t count)
{
	uint64_t top = peek(machine, 0);
	peek(machine, count);
	if (machine->failed)
		return;
	uint64_t *lowest = &machine->values[machine->depth - 1 - count];
	memmove(lowest + 1, lowest, count * sizeof(*lowest));
	*lowest = top;
}

static void execute(struct machine *machine, const struct sm_operation *operation, uint64_t cfa,
		    size_t *next)
{
	uint64_t value;
	switch (operation->code) {
	case DW_OP_nop:
		return;
	case DW_OP_drop:
		pop(machine);
		return;
	case DW_OP_swap:
	case DW_OP_rot:
		sink(machine, operation->code == DW_OP_swap ? 1 : 2);
		return;
	case DW_OP_skip:
	case DW_OP_bra:
		if (operation->code == DW_OP_skip || pop(machine))
			*next = operation->operand;
		return;
	case DW_OP_constu:
		value = operation->operand;
		break;
	case DW_OP_call_frame_cfa:
		value = cfa;
		break;
	case DW_OP_bregx:
		machine->failed |=
			!sm_register_get(&machine->state->registers, operation->base, &value);
		value += operation->operand;
		break;
	case DW_OP_dup:
	case DW_OP_over:
		value = peek(machine, operation->code == DW_OP_over);
		break;
	case DW_OP_pick:
		value = peek(machine, operation->operand);
		break;
	case DW_OP_deref:
		value = dereference(machine, machine->state->stack.word_size);
		break;
	case DW_OP_deref_size:
		value = dereference(machine, operation->operand);
		break;
	case DW_OP_plus_uconst:
		value = pop(machine) + operation->operand;
		break;
	case DW_OP_abs:
		value = pop(machine);
		value = with_sign(machine, value) < 0 ? -value : value;
		break;
	case DW_OP_neg:
		value = -pop(machine);
		break;
	case DW_OP_not:
		value = ~pop(machine);
		break;
	default:
		value = combine(machine, operation->code);
	}
	push(machine, value);
}

bool sm_evaluate(struct sm_state *state, const struct sm_operation *operations, size_t count,
		 uint64_t cfa, uint64_t *ret)
{
	struct machine machine = { .state = state };
	for (size_t next = 0, steps = 0; next < count && !machine.failed; steps++) {
		machine.failed = steps == MOST_STEPS;
		execute(&machine, &operations[next++], cfa, &next);
	}
	*ret = pop(&machine);
	return !machine.failed;
}
