#include "symbols/dwarf/forms.h"

uint8_t sm_form_size(uint64_t form, struct sm_dwarf_shape shape)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_flag:
	case DW_FORM_ref1:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sup8:
	case DW_FORM_ref_sig8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return shape.address_size;
	case DW_FORM_ref_addr:
		return shape.version == 2 ? shape.address_size : shape.offset_size;
	case DW_FORM_sec_offset:
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_GNU_ref_alt:
		return shape.offset_size;
	default:
		return SM_SIZE_VARIES;
	}
}

struct sm_dwarf_value sm_form_read(struct sm_cursor *cur, uint64_t form,
				   struct sm_dwarf_shape shape)
{
	while (form == DW_FORM_indirect)
		form = sm_dwarf_uleb(cur);
	struct sm_dwarf_value value = { cur->pos, (uint16_t)form };
	switch (form) {
	case DW_FORM_string:
		sm_cursor_string(cur);
		break;
	case DW_FORM_sdata:
		value.number = sm_dwarf_sleb(cur);
		break;
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_str_index:
	case DW_FORM_GNU_addr_index:
		value.number = sm_dwarf_uleb(cur);
		break;
	case DW_FORM_exprloc:
	case DW_FORM_block:
		sm_dwarf_skip(cur, sm_dwarf_uleb(cur));
		break;
	case DW_FORM_block1:
		sm_dwarf_skip(cur, sm_dwarf_byte(cur));
		break;
	case DW_FORM_block2:
		sm_dwarf_skip(cur, sm_cursor_u16(cur));
		break;
	case DW_FORM_block4:
		sm_dwarf_skip(cur, sm_cursor_u32(cur));
		break;
	default:;
		uint8_t size = sm_form_size(form, shape);
		cur->failed |= size == SM_SIZE_VARIES;
		value.number = sm_dwarf_sized(cur, size);
	}
	return value;
}
