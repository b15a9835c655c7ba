/*
 * Rules from .ARM.exidx and .ARM.extab, the exception tables of 32-bit ARM, which libdw does not
 * read. They describe only a function's body, and are wrong in its prologue and epilogue.
 */
#pragma once

#include "unwind/arch.h"

/* False if the tables have no rule for the address. `file` may be NULL. */
bool sm_rule_draft_from_exidx(const struct sm_elf *file, uint64_t address,
			      struct sm_rule_draft *ret);
