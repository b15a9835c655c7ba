/* The numbers and lengths that all DWARF sections are written in. */
#pragma once

#include "base/cursor.h"

#define SM_HOT static inline __attribute__((always_inline))

/* What the sizes of fields depend on. */
struct sm_dwarf_shape {
	uint16_t version;
	uint8_t address_size, offset_size;
};

SM_HOT uint8_t sm_dwarf_byte(struct sm_cursor *cur)
{
	if (sm_likely(cur->pos < cur->len))
		return cur->data[cur->pos++];
	cur->failed = true;
	return 0;
}

SM_HOT void sm_dwarf_skip(struct sm_cursor *cur, uint64_t size)
{
	if (sm_likely(size <= sm_cursor_left(cur)))
		cur->pos += size;
	else
		cur->failed = true;
}

SM_HOT uint64_t sm_dwarf_leb128(struct sm_cursor *cur, bool is_signed)
{
	uint8_t byte = sm_dwarf_byte(cur);
	uint64_t value = byte & 0x7f, shift = 7;
	for (; byte & 0x80; shift += 7) {
		byte = sm_dwarf_byte(cur);
		value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
	}
	return is_signed && shift < 64 && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

SM_HOT uint64_t sm_dwarf_uleb(struct sm_cursor *cur)
{
	return sm_dwarf_leb128(cur, false);
}

/* In two's complement. */
SM_HOT uint64_t sm_dwarf_sleb(struct sm_cursor *cur)
{
	return sm_dwarf_leb128(cur, true);
}

/* A number of `size` bytes. One of more than eight is stepped over, and gives 0. */
SM_HOT uint64_t sm_dwarf_sized(struct sm_cursor *cur, unsigned size)
{
	if (!SM_HOST_IS_BIG_ENDIAN &&
	    sm_likely(!cur->swap && size - 1 < 8 && sm_cursor_left(cur) >= 8)) {
		uint64_t word = sm_load_u64(cur->data + cur->pos, false);
		cur->pos += size;
		return word & UINT64_MAX >> (64 - 8 * size);
	}
	const uint8_t *at = sm_cursor_take(cur, size);
	uint64_t value = 0;
	for (unsigned i = 0; at && size <= 8 && i < size; i++)
		value = value << 8 | at[cur->swap != SM_HOST_IS_BIG_ENDIAN ? i : size - 1 - i];
	return value;
}

/* The next `size` bytes, as a cursor of their own. */
SM_HOT struct sm_cursor sm_dwarf_split_off(struct sm_cursor *cur, uint64_t size)
{
	const uint8_t *data = sm_cursor_take(cur, size);
	return (struct sm_cursor){
		.data = data, .len = data ? size : 0, .swap = cur->swap, .failed = cur->failed
	};
}

SM_HOT struct sm_cursor sm_dwarf_at(struct sm_cursor section, uint64_t offset)
{
	section.failed |= offset > section.len;
	section.pos = SM_MIN(offset, section.len);
	return section;
}

/* Item `index` of an array of numbers. */
SM_HOT uint64_t sm_dwarf_item(struct sm_cursor *array, uint64_t index, unsigned size)
{
	sm_cursor_take_array(array, index, size);
	return sm_dwarf_sized(array, size);
}

/* The length that a unit or a table begins with, which also tells the size of its offsets. */
static inline uint64_t sm_dwarf_length(struct sm_cursor *cur, uint8_t *offset_size)
{
	uint32_t length = sm_cursor_u32(cur);
	*offset_size = length == UINT32_MAX ? 8 : 4;
	return length == UINT32_MAX ? sm_cursor_u64(cur) : length;
}
