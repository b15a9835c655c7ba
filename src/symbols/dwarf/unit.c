#include "symbols/dwarf/unit.h"

bool sm_die_read(const struct sm_unit *unit, uint64_t offset, struct sm_die *ret)
{
	struct sm_cursor cur = sm_dwarf_at(unit->header.bytes, offset);
	const struct sm_abbreviation *layout = sm_die_begin(unit, &cur);
	if (!layout || offset < unit->header.bytes.pos)
		return false;
	ret->offset = offset;
	sm_die_read_values(unit, layout, &cur, ret);
	return !cur.failed;
}

/* A split unit has tables of its own, which begin after their headers. */
static void take_bases_from(struct sm_unit *unit, const struct sm_unit *skeleton)
{
	struct sm_dwarf_shape shape = unit->header.shape;
	size_t length_size = shape.offset_size == 8 ? 12 : 4;
	unit->main = skeleton->main;
	unit->base_address = skeleton->base_address;
	unit->addresses_at = skeleton->addresses_at;
	unit->string_offsets_at = shape.version >= 5 ? length_size + 4 : 0;
	unit->range_lists_at = shape.version >= 5
				       ? length_size + 8
				       : sm_die_number(&skeleton->root, SM_AT_RANGES_BASE);
}

static void read_bases(struct sm_unit *unit)
{
	const struct sm_die *root = &unit->root;
	unit->addresses_at = sm_die_number(root, SM_AT_ADDR_BASE);
	unit->string_offsets_at = sm_die_number(root, SM_AT_STR_OFFSETS_BASE);
	unit->range_lists_at = sm_die_number(root, SM_AT_RNGLISTS_BASE);
	if (sm_die_has(root, SM_AT_LOW_PC))
		unit->is_damaged =
			!sm_unit_address(unit, root->values[SM_AT_LOW_PC], &unit->base_address);
}

struct sm_error *sm_unit_open(const struct sm_dwarf *file, struct sm_unit_header header,
			      const struct sm_unit *skeleton, struct sm_abbreviation_store *store,
			      struct sm_unit *ret)
{
	*ret = (struct sm_unit){ file, file, header, .is_damaged = true };
	if (header.bytes.failed)
		return NULL;
	SM_TRY(sm_abbreviations_get(
		store, sm_dwarf_at(file->sections[SM_DEBUG_ABBREV], header.abbreviations_at),
		header.shape, &ret->layouts));
	if ((ret->is_damaged = !sm_die_read(ret, header.bytes.pos, &ret->root)))
		return NULL;
	if (sm_die_has(&ret->root, SM_AT_DWO_ID))
		ret->header.id = sm_die_number(&ret->root, SM_AT_DWO_ID);
	if (skeleton)
		take_bases_from(ret, skeleton);
	else
		read_bases(ret);
	return NULL;
}

/* Where the section ends in a NUL, the string need not be touched. */
static const char *string_at(struct sm_cursor section, uint64_t offset)
{
	if (offset < section.len && !section.data[section.len - 1])
		return (const char *)section.data + offset;
	section = sm_dwarf_at(section, offset);
	return sm_cursor_string(&section);
}

const char *sm_unit_string(const struct sm_unit *unit, struct sm_cursor holder,
			   struct sm_dwarf_value value)
{
	const struct sm_dwarf *file = unit->file;
	switch (value.form) {
	case DW_FORM_string:
		return string_at(holder, value.number);
	case DW_FORM_strp:
		return string_at(file->sections[SM_DEBUG_STR], value.number);
	case DW_FORM_line_strp:
		return string_at(file->sections[SM_DEBUG_LINE_STR], value.number);
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return file->supplement
			       ? string_at(file->supplement->sections[SM_DEBUG_STR], value.number)
			       : NULL;
	case DW_FORM_strx:
	case DW_FORM_strx1 ... DW_FORM_strx4:
	case DW_FORM_GNU_str_index:;
		struct sm_cursor offsets =
			sm_dwarf_at(file->sections[SM_DEBUG_STR_OFFSETS], unit->string_offsets_at);
		uint64_t offset =
			sm_dwarf_item(&offsets, value.number, unit->header.shape.offset_size);
		return offsets.failed ? NULL : string_at(file->sections[SM_DEBUG_STR], offset);
	default:
		return NULL;
	}
}

bool sm_unit_indexed_address(const struct sm_unit *unit, uint64_t index, uint64_t *ret)
{
	struct sm_cursor addresses =
		sm_dwarf_at(unit->main->sections[SM_DEBUG_ADDR], unit->addresses_at);
	*ret = sm_dwarf_item(&addresses, index, unit->header.shape.address_size);
	return !addresses.failed;
}

bool sm_unit_address(const struct sm_unit *unit, struct sm_dwarf_value value, uint64_t *ret)
{
	switch (value.form) {
	case DW_FORM_addr:
		*ret = value.number;
		return true;
	case DW_FORM_addrx:
	case DW_FORM_addrx1 ... DW_FORM_addrx4:
	case DW_FORM_GNU_addr_index:
		return sm_unit_indexed_address(unit, value.number, ret);
	default:
		return false;
	}
}
