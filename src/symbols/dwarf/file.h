/* The DWARF of one file, open in libdw. A handle is for one thread at a time. */
#pragma once

#include "base/cursor.h"
#include "symbols/elf/file.h"
#include <elfutils/libdw.h>

struct sm_dwarf {
	Dwarf *handle;
	struct sm_cursor line_programs; /* all of .debug_line */
	uint64_t code_start, code_end;

	/* What `handle` reads: one of these two. */
	struct sm_elf *image;
	int fd;
	char *folder; /* of the file, with links resolved */
};

/* `ret` is NULL if the file is damaged. */
struct sm_error *sm_dwarf_open(const struct sm_elf *file, struct sm_dwarf **ret);

/* Accepts NULL. */
void sm_dwarf_close(struct sm_dwarf *dwarf);

static inline void sm_dwarf_close_at(struct sm_dwarf **dwarf)
{
	sm_dwarf_close(*dwarf);
}

/*
 * Linkers keep the description of code that they discard, and move it to address 0 or -1. From
 * there a long function reaches into real code, so a range is judged by where it starts.
 */
static inline bool sm_dwarf_is_live(const struct sm_dwarf *dwarf, uint64_t start)
{
	return start >= dwarf->code_start && start < dwarf->code_end;
}

/* NULL if the DIE has no such attribute. */
const char *sm_dwarf_string(Dwarf_Die *die, unsigned attribute);

/* 0 if the DIE has no such attribute. */
uint64_t sm_dwarf_number(Dwarf_Die *die, unsigned attribute);

/* The .dwo file that holds a unit's DIEs, or NULL if it holds them itself. */
const char *sm_dwarf_dwo_name(Dwarf_Die *unit);

/* The unit in that file. `found` is false if it is missing, or is from another build. */
struct sm_error *sm_dwarf_split_unit(const struct sm_dwarf *dwarf, Dwarf_Die *skeleton, bool *found,
				     Dwarf_Die *ret);
