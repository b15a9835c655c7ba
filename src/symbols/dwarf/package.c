#include "symbols/dwarf/package.h"

#include <dwarf.h>

/* SM_DEBUG_COUNT for one that is of no use. */
static enum sm_dwarf_section section_of_column(uint32_t column, bool is_standard)
{
	switch (column) {
	case DW_SECT_INFO:
		return SM_DEBUG_INFO;
	case DW_SECT_ABBREV:
		return SM_DEBUG_ABBREV;
	case DW_SECT_STR_OFFSETS:
		return SM_DEBUG_STR_OFFSETS;
	case DW_SECT_RNGLISTS:
		return is_standard ? SM_DEBUG_RNGLISTS : SM_DEBUG_COUNT;
	default:
		return SM_DEBUG_COUNT;
	}
}

/* Rows count from 1. Gives 0 if there is none. */
static uint32_t find_row(const uint8_t *ids, const uint8_t *rows, uint32_t slots, bool swap,
			 uint64_t id)
{
	uint64_t mask = slots - 1, slot = id & mask, step = (id >> 32 & mask) | 1;
	for (uint32_t tries = 0; tries < slots; tries++, slot = (slot + step) & mask) {
		uint32_t row = sm_load_u32(rows + slot * sizeof(row), swap);
		if (!row || sm_load_u64(ids + slot * sizeof(id), swap) == id)
			return row;
	}
	return 0;
}

bool sm_package_find(const struct sm_dwarf *package, uint64_t id, struct sm_dwarf *ret)
{
	struct sm_cursor cur = package->sections[SM_DEBUG_CU_INDEX];
	bool is_standard = sm_cursor_u32(&cur) != 2;
	uint64_t columns = sm_cursor_u32(&cur), units = sm_cursor_u32(&cur);
	uint32_t slots = sm_cursor_u32(&cur);
	const uint8_t *ids = sm_cursor_take_array(&cur, slots, sizeof(uint64_t));
	const uint8_t *rows = sm_cursor_take_array(&cur, slots, sizeof(uint32_t));
	const uint8_t *offsets =
		sm_cursor_take_array(&cur, columns * (units + 1), sizeof(uint32_t));
	const uint8_t *sizes = sm_cursor_take_array(&cur, columns * units, sizeof(uint32_t));
	uint32_t row =
		cur.failed || package->is_damaged ? 0 : find_row(ids, rows, slots, cur.swap, id);
	if (!row || row > units)
		return false;

	*ret = (struct sm_dwarf){ package->elf, SM_DWARF_SPLIT };
	ret->sections[SM_DEBUG_STR] = package->sections[SM_DEBUG_STR];
	for (uint64_t i = 0; i < columns; i++) {
		/* The offsets' row 0 names the columns. */
		enum sm_dwarf_section section =
			section_of_column(sm_load_u32(offsets + 4 * i, cur.swap), is_standard);
		if (section == SM_DEBUG_COUNT)
			continue;
		struct sm_cursor whole =
			sm_dwarf_at(package->sections[section],
				    sm_load_u32(offsets + 4 * (row * columns + i), cur.swap));
		ret->sections[section] = sm_dwarf_split_off(
			&whole, sm_load_u32(sizes + 4 * ((row - 1) * columns + i), cur.swap));
	}
	return true;
}
