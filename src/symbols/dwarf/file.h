/* The DWARF sections of one file. Once they are loaded, any thread may read them. */
#pragma once

#include "base/table.h"
#include "symbols/dwarf/header.h"
#include "symbols/elf/section.h"

/* Roughly the largest first, which is the order to expand them in. */
enum sm_dwarf_section {
	SM_DEBUG_INFO,
	SM_DEBUG_STR,
	SM_DEBUG_LINE,
	SM_DEBUG_TYPES,
	SM_DEBUG_RANGES,
	SM_DEBUG_RNGLISTS,
	SM_DEBUG_STR_OFFSETS,
	SM_DEBUG_ADDR,
	SM_DEBUG_LINE_STR,
	SM_DEBUG_CU_INDEX,
	SM_DEBUG_ABBREV,
	SM_DEBUG_COUNT,
};

enum sm_dwarf_role {
	SM_DWARF_MAIN,
	SM_DWARF_SUPPLEMENT, /* what dwz took out of several main files */
	SM_DWARF_SPLIT,	     /* a .dwo or .dwp file */
};

struct sm_type_unit {
	uint64_t key; /* its signature */
	uint64_t offset;
	enum sm_dwarf_section section;
};

struct sm_dwarf {
	const struct sm_elf *elf;
	enum sm_dwarf_role role;
	bool is_damaged; /* as a whole, so that nothing in it is to be used */
	uint64_t code_start, code_end;
	Elf_Scn *homes[SM_DEBUG_COUNT];
	struct sm_stored_section stored[SM_DEBUG_COUNT];

	/* Set by loading. */
	struct sm_cursor sections[SM_DEBUG_COUNT];
	uint8_t *copies[SM_DEBUG_COUNT];
	bool streams_units; /* no unit needs another, so .debug_info is never held whole */
	SM_VEC(uint64_t) unit_offsets;
	SM_TABLE(struct sm_type_unit) type_units;
	const struct sm_dwarf *supplement; /* for the owner to set; may be NULL */
};

/* Finds the sections, and reads none. `elf` must outlive the result. */
struct sm_dwarf sm_dwarf_locate(const struct sm_elf *elf, enum sm_dwarf_role role);

/* Of all sections, once expanded. */
uint64_t sm_dwarf_size(const struct sm_dwarf *dwarf);

/* Expands and relocates the sections, and lists the units. */
struct sm_error *sm_dwarf_load(struct sm_dwarf *dwarf, unsigned threads);

/* For a file whose sections were set by hand. */
struct sm_error *sm_dwarf_list_units(struct sm_dwarf *dwarf);

/* Undoes the loading. */
void sm_dwarf_unload(struct sm_dwarf *dwarf);

/*
 * Linkers keep the description of code that they discard, and move it to address 0 or -1. From
 * there a long function reaches into real code, so a range is judged by where it starts.
 */
static inline bool sm_dwarf_is_live(const struct sm_dwarf *dwarf, uint64_t start)
{
	return start >= dwarf->code_start && start < dwarf->code_end;
}
