#pragma once

#include "symbols/elf/file.h"
#include "symbols/elf/symbol_table.h"

/* Adds the functions of SHT_SYMTAB or SHT_DYNSYM. Names live as long as `file`, which may
 * be NULL. */
struct sm_error *sm_elf_add_symbols(const struct sm_elf *file, uint32_t section_type,
				    struct sm_symbol_table *table);
