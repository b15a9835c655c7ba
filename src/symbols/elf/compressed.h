/* The compressed forms in which ELF files come. */
#pragma once

#include "symbols/elf/file.h"

/* As sm_elf_open(), but the file may also be in xz, zstd or gzip, as kernel modules are. */
struct sm_error *sm_elf_open_compressed(const char *path, enum sm_elf_outcome *outcome,
					struct sm_elf **ret);

/* MiniDebugInfo: a small ELF file of symbols, in xz, inside a stripped one. */
struct sm_error *sm_elf_open_mini_debug_info(const struct sm_elf *file,
					     enum sm_elf_outcome *outcome, struct sm_elf **ret);
