/* The DWARF expressions of call frame information. */
#pragma once

#include "unwind/state.h"
#include <elfutils/libdw.h>

/* Fills `count` operations. False if a register or a jump is out of range. */
bool sm_translate_expression(const Dwarf_Op *ops, size_t count, struct sm_operation *ret);

/* False if it needs what is not known, is malformed, or does not end. */
bool sm_evaluate(struct sm_state *state, const struct sm_operation *operations, size_t count,
		 uint64_t cfa, uint64_t *ret);
