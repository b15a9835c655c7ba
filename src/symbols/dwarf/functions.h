/* What DWARF calls a function, and where it begins. All zeros is an empty cache. */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "symbols/dwarf/file.h"

struct sm_dwarf_function {
	const void *key;  /* the address of its DIE */
	const char *name; /* mangled, or else qualified; NULL if it has none */
	uint32_t start_line;
};

/* The children of one DIE, in `sm_dwarf_functions.children`. */
struct sm_dwarf_family {
	const void *key;
	size_t first, count;
};

struct sm_dwarf_functions {
	SM_TABLE(struct sm_dwarf_function) known;
	SM_TABLE(struct sm_dwarf_family) families;
	SM_VEC(Dwarf_Die) children;
	struct sm_arena arena;
};

void sm_dwarf_functions_free(struct sm_dwarf_functions *functions);

/* `die` is a function or an inlined call. The name lives as long as the cache and the DWARF. */
struct sm_error *sm_dwarf_function(struct sm_dwarf_functions *functions, Dwarf_Die *die,
				   struct sm_dwarf_function *ret);
