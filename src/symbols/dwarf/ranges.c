#include "symbols/dwarf/ranges.h"

static bool add(const struct sm_unit *unit, struct sm_code_ranges *ranges, uint64_t start,
		uint64_t end)
{
	return start >= end || !sm_dwarf_is_live(unit->main, start) ||
	       sm_vec_push(ranges, (struct sm_code_range){ start, end });
}

/* Before DWARF 5. */
static struct sm_error *add_pairs(const struct sm_unit *unit, struct sm_cursor *list,
				  struct sm_code_ranges *ranges)
{
	unsigned size = unit->header.shape.address_size;
	for (uint64_t base = unit->base_address;;) {
		uint64_t start = sm_dwarf_sized(list, size), end = sm_dwarf_sized(list, size);
		if ((!start && !end) || list->failed)
			return NULL;
		if (start == (size == 4 ? UINT32_MAX : UINT64_MAX))
			base = end;
		else
			SM_TRY_ALLOC(add(unit, ranges, base + start, base + end));
	}
}

static uint64_t read_address(const struct sm_unit *unit, struct sm_cursor *list, bool is_indexed)
{
	uint64_t address;
	if (!is_indexed)
		return sm_dwarf_sized(list, unit->header.shape.address_size);
	bool is_known = sm_unit_indexed_address(unit, sm_dwarf_uleb(list), &address);
	list->failed |= !is_known;
	return address;
}

static struct sm_error *add_entries(const struct sm_unit *unit, struct sm_cursor *list,
				    struct sm_code_ranges *ranges)
{
	for (uint64_t base = unit->base_address; !list->failed;) {
		uint64_t start, end;
		uint8_t kind = sm_dwarf_byte(list);
		switch (kind) {
		case DW_RLE_offset_pair:
			start = base + sm_dwarf_uleb(list);
			end = base + sm_dwarf_uleb(list);
			break;
		case DW_RLE_base_address:
		case DW_RLE_base_addressx:
			base = read_address(unit, list, kind == DW_RLE_base_addressx);
			continue;
		case DW_RLE_start_end:
		case DW_RLE_startx_endx:
			start = read_address(unit, list, kind == DW_RLE_startx_endx);
			end = read_address(unit, list, kind == DW_RLE_startx_endx);
			break;
		case DW_RLE_start_length:
		case DW_RLE_startx_length:
			start = read_address(unit, list, kind == DW_RLE_startx_length);
			end = start + sm_dwarf_uleb(list);
			break;
		default:
			list->failed |= kind != DW_RLE_end_of_list;
			return NULL;
		}
		SM_TRY_ALLOC(list->failed || add(unit, ranges, start, end));
	}
	return NULL;
}

static struct sm_cursor find_list(const struct sm_unit *unit, struct sm_dwarf_value value)
{
	if (unit->header.shape.version < 5)
		return sm_dwarf_at(unit->main->sections[SM_DEBUG_RANGES],
				   unit->range_lists_at + value.number);
	struct sm_cursor section = unit->file->sections[SM_DEBUG_RNGLISTS];
	if (value.form != DW_FORM_rnglistx)
		return sm_dwarf_at(section, value.number);
	section = sm_dwarf_at(section, unit->range_lists_at);
	uint64_t offset = sm_dwarf_item(&section, value.number, unit->header.shape.offset_size);
	return sm_dwarf_at(section, unit->range_lists_at + offset);
}

struct sm_error *sm_die_add_ranges(const struct sm_die *die, struct sm_code_ranges *ranges,
				   bool *damaged)
{
	const struct sm_unit *unit = die->unit;
	if (sm_die_has(die, SM_AT_LOW_PC) && sm_die_has(die, SM_AT_HIGH_PC)) {
		uint64_t start, end;
		if (!sm_unit_address(unit, die->values[SM_AT_LOW_PC], &start)) {
			*damaged = true;
			return NULL;
		}
		if (!sm_unit_address(unit, die->values[SM_AT_HIGH_PC], &end))
			end = start + die->values[SM_AT_HIGH_PC].number;
		SM_TRY_ALLOC(add(unit, ranges, start, end));
	} else if (sm_die_has(die, SM_AT_RANGES)) {
		struct sm_cursor list = find_list(unit, die->values[SM_AT_RANGES]);
		SM_TRY((unit->header.shape.version < 5 ? add_pairs : add_entries)(unit, &list,
										  ranges));
		*damaged |= list.failed;
	}
	return NULL;
}

static int by_start(const void *left, const void *right)
{
	const struct sm_code_range *a = left, *b = right;
	return SM_COMPARE(a->start, b->start);
}

void sm_code_ranges_merge(struct sm_code_ranges *ranges)
{
	size_t kept = 0;
	sm_vec_sort(ranges, by_start);
	sm_for_each(range, ranges) {
		struct sm_code_range *last = kept ? &ranges->items[kept - 1] : NULL;
		if (last && range->start <= last->end)
			last->end = SM_MAX(last->end, range->end);
		else
			ranges->items[kept++] = *range;
	}
	ranges->count = kept;
}
