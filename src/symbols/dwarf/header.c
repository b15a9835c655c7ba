#include "symbols/dwarf/header.h"

#include <dwarf.h>

struct sm_unit_header sm_next_unit(struct sm_cursor *section, bool is_debug_types)
{
	struct sm_unit_header header = { 0 };
	struct sm_dwarf_shape *shape = &header.shape;
	struct sm_cursor *cur = &header.bytes, start = *section;
	uint64_t length = sm_dwarf_length(&start, &shape->offset_size);
	size_t length_size = start.pos - section->pos;
	section->failed |= start.failed;
	*cur = sm_dwarf_split_off(section, sm_saturating_add(length_size, length));
	sm_dwarf_skip(cur, length_size);
	if (!length)
		return header;

	shape->version = sm_cursor_u16(cur);
	if (shape->version >= 5) {
		header.type = sm_dwarf_byte(cur);
		shape->address_size = sm_dwarf_byte(cur);
		header.abbreviations_at = sm_dwarf_sized(cur, shape->offset_size);
	} else {
		header.type = is_debug_types ? DW_UT_type : DW_UT_compile;
		header.abbreviations_at = sm_dwarf_sized(cur, shape->offset_size);
		shape->address_size = sm_dwarf_byte(cur);
	}
	if (header.type != DW_UT_compile && header.type != DW_UT_partial)
		header.id = sm_cursor_u64(cur);
	if (header.type == DW_UT_type || header.type == DW_UT_split_type)
		header.type_at = sm_dwarf_sized(cur, shape->offset_size);
	cur->failed |= shape->version < 2 || shape->version > 5 || !header.type ||
		       header.type > DW_UT_split_type ||
		       (shape->address_size != 4 && shape->address_size != 8);
	return header;
}
