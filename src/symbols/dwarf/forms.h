/* How the value of an attribute is stored. */
#pragma once

#include "symbols/dwarf/encoding.h"
#include <dwarf.h>

enum { SM_SIZE_VARIES = UINT8_MAX };

/* `number` is the position of a DW_FORM_string in its cursor, and means nothing for a block. */
struct sm_dwarf_value {
	uint64_t number;
	uint16_t form;
};

/* SM_SIZE_VARIES also for a form that is not known. */
uint8_t sm_form_size(uint64_t form, struct sm_dwarf_shape shape);

/* Reads a value of any form but DW_FORM_implicit_const. One that is not known fails the cursor. */
struct sm_dwarf_value sm_form_read(struct sm_cursor *cur, uint64_t form,
				   struct sm_dwarf_shape shape);
