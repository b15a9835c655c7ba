/* The compressed forms in which ELF files and their sections come. */
#pragma once

#include "symbols/elf/file.h"

/* As sm_elf_open(), but the file may also be in xz, zstd or gzip, as kernel modules are. */
struct sm_error *sm_elf_open_compressed(const char *path, enum sm_elf_outcome *outcome,
					struct sm_elf **ret);

/* MiniDebugInfo: a small ELF file of symbols, in xz, inside a stripped one. */
struct sm_error *sm_elf_open_mini_debug_info(const struct sm_elf *file,
					     enum sm_elf_outcome *outcome, struct sm_elf **ret);

/* A section's bytes as they are stored. */
struct sm_stored_section {
	uint32_t compression; /* ELFCOMPRESS_*, or 0 */
	const uint8_t *bytes;
	size_t stored_size;
	uint64_t size;
};

/* These return false for damage. `name` tells GNU's older format, that of .zdebug_info. */
bool sm_section_locate(const struct sm_elf *file, Elf_Scn *section, const char *name,
		       struct sm_stored_section *ret);
bool sm_section_expand(const struct sm_stored_section *section, uint8_t *ret);
