/*
 * Finding Go's table in a binary. Not every linker gives it a section, and it says neither where
 * the code starts nor where the inline trees are. The runtime's "moduledata" says all three, so we
 * look for that among the data, by its shape.
 */
#pragma once

#include "symbols/elf/file.h"
#include "symbols/go/table.h"

/* `ret` lasts as long as the file, which may be NULL. It is empty if there is no table to trust. */
void sm_go_find_table(const struct sm_elf *file, struct sm_go_table *ret);
