/*
 * Runs a line program past the sorted probes, and keeps no table. libdw's table will not do: it
 * sorts the rows of all sequences together, so those of discarded code land among the real ones.
 */
#include "symbols/dwarf/unit.h"

#include <dwarf.h>

struct row {
	uint64_t address;
	uint32_t file, line;
};

struct machine {
	struct sm_unit *unit;
	struct sm_cursor code;

	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
	const uint8_t *operand_counts; /* by opcode - 1 */

	struct row row, last_row;
	bool in_sequence;
	size_t next_probe; /* the first that is not before `last_row` */
};

static const struct row first_row = { .file = 1, .line = 1 };

static uint8_t read_byte(struct sm_cursor *cur)
{
	const uint8_t *at = sm_cursor_take(cur, 1);
	return at ? *at : 0;
}

static uint64_t read_leb128(struct sm_cursor *cur, bool is_signed)
{
	uint64_t value = 0, shift = 0;
	uint8_t byte;
	do {
		byte = read_byte(cur);
		value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
		shift += 7;
	} while (byte & 0x80);
	return is_signed && shift < 64 && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

/* The next `size` bytes, as a cursor of their own. */
static struct sm_cursor split_off(struct sm_cursor *cur, uint64_t size)
{
	const uint8_t *data = sm_cursor_take(cur, size);
	return (struct sm_cursor){
		.data = data, .len = data ? size : 0, .swap = cur->swap, .failed = !data
	};
}

/* The header's lists of files are left to libdw. */
static bool load(struct machine *machine, struct sm_cursor section, uint64_t offset)
{
	sm_cursor_take(&section, offset);
	uint64_t length = sm_cursor_u32(&section);
	bool is_64_bit = length == DWARF3_LENGTH_64_BIT;
	struct sm_cursor *code = &machine->code;
	*code = split_off(&section, is_64_bit ? sm_cursor_u64(&section) : length);

	uint16_t version = sm_cursor_u16(code);
	if (version >= 5)
		sm_cursor_take(code, 2); /* the sizes of addresses and of segment selectors */
	struct sm_cursor header =
		split_off(code, is_64_bit ? sm_cursor_u64(code) : sm_cursor_u32(code));
	machine->instruction_size = read_byte(&header);
	sm_cursor_take(&header, version >= 4 ? 2 : 1); /* operations per instruction, is_stmt */
	machine->line_base = (int8_t)read_byte(&header);
	machine->line_range = read_byte(&header);
	machine->opcode_base = read_byte(&header);
	machine->operand_counts = sm_cursor_take(&header, machine->opcode_base - UINT64_C(1));
	return !header.failed && version >= 2 && version <= 5 && machine->line_range;
}

/* A row ends the one before it, which then gets the probes in between. */
static void emit_row(struct machine *machine)
{
	struct sm_unit *unit = machine->unit;
	uint64_t address = machine->row.address;
	if (!machine->in_sequence)
		machine->next_probe = sm_dwarf_is_live(unit->dwarf, address)
					      ? sm_unit_first_probe(unit, address)
					      : unit->probes.count;
	for (; machine->next_probe < unit->probes.count; machine->next_probe++) {
		struct sm_probe *probe = &unit->probes.items[machine->next_probe];
		if (probe->address >= address)
			break;
		if (probe->has_row)
			continue;
		probe->has_row = true;
		probe->file = machine->last_row.file;
		probe->line = machine->last_row.line;
	}
	machine->last_row = machine->row;
	machine->in_sequence = true;
}

static void advance(struct machine *machine, uint64_t instructions)
{
	machine->row.address += instructions * machine->instruction_size;
}

static void run_extended(struct machine *machine)
{
	struct sm_cursor operands = split_off(&machine->code, read_leb128(&machine->code, false));
	uint8_t opcode = read_byte(&operands);
	if (opcode == DW_LNE_end_sequence) {
		emit_row(machine);
		machine->row = first_row;
		machine->in_sequence = false;
	} else if (opcode == DW_LNE_set_address) {
		machine->row.address = sm_cursor_left(&operands) == 4 ? sm_cursor_u32(&operands)
								      : sm_cursor_u64(&operands);
		machine->code.failed |= operands.failed;
	}
}

static void run_standard(struct machine *machine, uint8_t opcode)
{
	struct sm_cursor *code = &machine->code;
	switch (opcode) {
	case DW_LNS_copy:
		emit_row(machine);
		break;
	case DW_LNS_advance_pc:
		advance(machine, read_leb128(code, false));
		break;
	case DW_LNS_advance_line:
		machine->row.line += (uint32_t)read_leb128(code, true);
		break;
	case DW_LNS_set_file:
		machine->row.file = (uint32_t)read_leb128(code, false);
		break;
	case DW_LNS_const_add_pc:
		advance(machine, (UINT8_MAX - machine->opcode_base) / machine->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		machine->row.address += sm_cursor_u16(code);
		break;
	default:
		for (unsigned i = 0; i < machine->operand_counts[opcode - 1]; i++)
			read_leb128(code, false);
		break;
	}
}

static void run_special(struct machine *machine, uint8_t opcode)
{
	int step = opcode - machine->opcode_base;
	advance(machine, step / machine->line_range);
	machine->row.line += (uint32_t)(machine->line_base + step % machine->line_range);
	emit_row(machine);
}

void sm_unit_find_rows(struct sm_unit *unit, uint64_t offset)
{
	struct machine machine = { .unit = unit, .row = first_row };
	if (!load(&machine, unit->dwarf->line_programs, offset)) {
		unit->damaged = true;
		return;
	}
	while (sm_cursor_left(&machine.code) && !machine.code.failed) {
		uint8_t opcode = read_byte(&machine.code);
		if (opcode >= machine.opcode_base)
			run_special(&machine, opcode);
		else if (opcode)
			run_standard(&machine, opcode);
		else
			run_extended(&machine);
	}
	unit->damaged |= machine.code.failed;
}
