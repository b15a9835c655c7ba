/* A kernel module is a relocatable file: it has no addresses until it is loaded. */
#pragma once

#include "symbols/elf/file.h"

/* Where its code is put here. Code that has no place counts from 0, and stays below this. */
enum { SM_MODULE_BASE = 1 << 30 };

/* Gives addresses to the sections of code, as the kernel's loader does. `file` may be NULL. */
void sm_module_lay_out(struct sm_elf *file);

/* Relocates a copy of a debug section. False for damage, or for a processor that is not known. */
bool sm_module_relocate(const struct sm_elf *file, Elf_Scn *section, uint8_t *bytes, size_t size);
