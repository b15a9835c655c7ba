/* A parsed /proc/kallsyms: lines of "ADDRESS TYPE name", with "[module]" after a module's. */
#pragma once

#include "symbols/elf/symbol_table.h"

#define SM_LIVE_KALLSYMS "/proc/kallsyms"

struct sm_kallsyms_module {
	const char *name;
	struct sm_symbol_table symbols;
};

/* All zeros is an empty one. */
struct sm_kallsyms {
	struct sm_bytes text; /* to fill before parsing; the names point into it */
	struct sm_symbol_table image;
	SM_VEC(struct sm_kallsyms_module) modules;
	uint64_t text_start, stext, etext, edata; /* the addresses of those symbols, or 0 */
};

struct sm_error *sm_kallsyms_copy_text(struct sm_kallsyms *kallsyms, const struct sm_bytes *text);

/* Addresses of 0, which is all that an unprivileged reader gets, are left out. */
struct sm_error *sm_kallsyms_parse(struct sm_kallsyms *kallsyms);
void sm_kallsyms_free(struct sm_kallsyms *kallsyms);

/* NULL if it has no such module. */
const struct sm_symbol_table *sm_kallsyms_module(const struct sm_kallsyms *kallsyms,
						 const char *name);
