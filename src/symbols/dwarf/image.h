/*
 * A plain copy in memory of the DWARF sections that lines are read from. Left to itself, libdw
 * would inflate every section, with the slower zlib; it relocates nothing, and before 0.189 it
 * knows no zstd.
 */
#pragma once

#include "symbols/elf/file.h"

/* Whether libdw is better off with the copy. */
bool sm_dwarf_needs_image(const struct sm_elf *file);

/* `ret` is NULL if the file is damaged. */
struct sm_error *sm_dwarf_image(const struct sm_elf *file, struct sm_elf **ret);
