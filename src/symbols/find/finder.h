/* Looking for a binary's files, in the order that docs/symbols.md gives. */
#pragma once

#include "symbols/find/binary.h"

/*
 * Sets the binary's `code`, `debug`, `dwarf` and `rejection`, unless that was done before. Threads
 * may search for different binaries at once.
 */
struct sm_error *sm_binary_find(struct sm_binary *binary, const struct sm_search *search);
/* The same, but if it finds the code, it leaves any other download to sm_binary_find(). */
struct sm_error *sm_binary_find_code(struct sm_binary *binary, const struct sm_search *search);
/* Only the first step, which goes by the build id alone. It keeps the files only if it has all. */
struct sm_error *sm_binary_find_in_symdirs(struct sm_binary *binary, const struct sm_search *search,
					   bool *has_all);

/* Searches for the file into which dwz moved the part of `file`'s DWARF that others share. */
struct sm_error *sm_find_dwz_file(const struct sm_elf *file, const struct sm_search *search,
				  struct sm_binary *ret);
