#pragma once

#include "symbols/elf/file.h"
#include "symbols/elf/symbol_table.h"

/*
 * Fills the finished table `ret` with the stubs through which `file` calls other files, each under
 * the name of its target. `functions` names the targets that are chosen at run time (IFUNC).
 */
struct sm_error *sm_elf_read_plt(const struct sm_elf *file, const struct sm_symbol_table *functions,
				 struct sm_symbol_table *ret);
