/* One unit, its DIEs, and what their attributes mean. */
#pragma once

#include "symbols/dwarf/abbreviations.h"
#include "symbols/dwarf/file.h"

struct sm_die {
	const struct sm_unit *unit;
	size_t offset, end;		      /* in the unit; its children begin at `end` */
	const struct sm_abbreviation *layout; /* NULL for the end of a list of children */
	struct sm_dwarf_value values[SM_AT_OTHER + 1]; /* only those that it has are set */
};

/* It points to itself, so it must not be moved. */
struct sm_unit {
	const struct sm_dwarf *file;
	const struct sm_dwarf *main; /* which has the code's addresses */
	struct sm_unit_header header;
	struct sm_abbreviations layouts;
	struct sm_die root;
	bool is_damaged; /* already in its header or its root */

	uint64_t base_address;
	uint64_t addresses_at, string_offsets_at, range_lists_at;
};

/* `skeleton` is NULL unless the unit is a split one. */
struct sm_error *sm_unit_open(const struct sm_dwarf *file, struct sm_unit_header header,
			      const struct sm_unit *skeleton, struct sm_abbreviation_store *store,
			      struct sm_unit *ret);

/* Reads the code that a DIE begins with. NULL ends a list of children, or fails the cursor. */
SM_HOT const struct sm_abbreviation *sm_die_begin(const struct sm_unit *unit, struct sm_cursor *cur)
{
	uint64_t code = sm_dwarf_uleb(cur);
	if (!code)
		return NULL;
	const struct sm_abbreviation *layout = sm_abbreviation_of(&unit->layouts, code);
	cur->failed |= !layout;
	return layout;
}

/* Takes the cursor by a copy, so that the caller's can stay in registers. */
SM_HOT struct sm_dwarf_value sm_die_read_varying(const struct sm_unit *unit, struct sm_cursor *cur,
						 uint16_t form)
{
	struct sm_cursor copy = *cur;
	struct sm_dwarf_value value = sm_form_read(&copy, form, unit->header.shape);
	cur->pos = copy.pos;
	cur->failed = copy.failed;
	return value;
}

/* One of these two follows sm_die_begin(). */
SM_HOT void sm_die_skip_values(const struct sm_unit *unit, const struct sm_abbreviation *layout,
			       struct sm_cursor *cur)
{
	if (sm_likely(!layout->varies)) {
		sm_dwarf_skip(cur, layout->fixed_size);
		return;
	}
	uint64_t fixed = 0;
	for (uint32_t i = 0; i < layout->field_count; i++) {
		const struct sm_abbreviation_field *field = &layout->fields[i];
		fixed += field->gap;
		if (field->size != SM_SIZE_VARIES) {
			fixed += field->size;
			continue;
		}
		sm_dwarf_skip(cur, fixed);
		fixed = 0;
		if (field->form == DW_FORM_exprloc)
			sm_dwarf_skip(cur, sm_dwarf_uleb(cur));
		else
			sm_die_read_varying(unit, cur, field->form);
	}
	sm_dwarf_skip(cur, fixed + layout->last_gap);
}

SM_HOT void sm_die_read_values(const struct sm_unit *unit, const struct sm_abbreviation *layout,
			       struct sm_cursor *cur, struct sm_die *ret)
{
	for (uint32_t i = 0; i < layout->field_count; i++) {
		const struct sm_abbreviation_field *field = &layout->fields[i];
		struct sm_dwarf_value value = { field->constant, field->form };
		sm_dwarf_skip(cur, field->gap);
		if (field->size == SM_SIZE_VARIES)
			value = sm_die_read_varying(unit, cur, field->form);
		else if (field->size)
			value.number = sm_dwarf_sized(cur, field->size);
		ret->values[field->attribute] = value;
	}
	sm_dwarf_skip(cur, layout->last_gap);
	ret->unit = unit;
	ret->layout = layout;
	ret->end = cur->pos;
}

/* False if there is no DIE at that offset. */
bool sm_die_read(const struct sm_unit *unit, uint64_t offset, struct sm_die *ret);

SM_HOT bool sm_die_has(const struct sm_die *die, enum sm_attribute attribute)
{
	return die->layout->attributes >> attribute & 1;
}

/* 0 if the DIE has no such attribute. */
SM_HOT uint64_t sm_die_number(const struct sm_die *die, enum sm_attribute attribute)
{
	// NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): the layout sets it
	return sm_die_has(die, attribute) ? die->values[attribute].number : 0;
}

/* NULL if it is no string, or is damaged. `holder` is what the value was read from. */
const char *sm_unit_string(const struct sm_unit *unit, struct sm_cursor holder,
			   struct sm_dwarf_value value);

static inline const char *sm_die_string(const struct sm_die *die, enum sm_attribute attribute)
{
	return sm_die_has(die, attribute)
		       ? sm_unit_string(die->unit, die->unit->header.bytes, die->values[attribute])
		       : NULL;
}

/* These are false if it is no address, or is damaged. */
bool sm_unit_indexed_address(const struct sm_unit *unit, uint64_t index, uint64_t *ret);
bool sm_unit_address(const struct sm_unit *unit, struct sm_dwarf_value value, uint64_t *ret);
