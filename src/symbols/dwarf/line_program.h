/* The machine that turns a line program into rows. */
#pragma once

#include "symbols/dwarf/line_table.h"

struct sm_line_program {
	struct sm_cursor code;
	uint8_t instruction_size, line_range, opcode_base; /* the last two are not 0 */
	int8_t line_base;
	const uint8_t *operand_counts; /* by opcode - 1 */
};

/* Adds the rows and sequences of the code that is live in `file`. */
struct sm_error *sm_line_program_run(const struct sm_line_program *program,
				     const struct sm_dwarf *file, struct sm_line_table *table);
