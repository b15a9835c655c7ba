/* The code that a DIE covers. */
#pragma once

#include "symbols/dwarf/unit.h"

struct sm_code_range {
	uint64_t start, end;
};

struct sm_code_ranges {
	SM_VEC_FIELDS(struct sm_code_range);
};

SM_HOT bool sm_layout_has_code(const struct sm_abbreviation *layout)
{
	return layout->attributes & (1U << SM_AT_HIGH_PC | 1U << SM_AT_RANGES);
}

/* Adds the DIE's ranges, but for those that are empty or were discarded. Never clears `damaged`. */
struct sm_error *sm_die_add_ranges(const struct sm_die *die, struct sm_code_ranges *ranges,
				   bool *damaged);

/* Sorts them, and joins those that touch. */
void sm_code_ranges_merge(struct sm_code_ranges *ranges);

/* Of merged ranges, the first that ends after the address; or their count. */
static inline size_t sm_code_ranges_from(const struct sm_code_ranges *ranges, uint64_t address)
{
	return sm_partition_point(range, ranges, range->end <= address);
}

static inline bool sm_code_ranges_meet(const struct sm_code_ranges *ranges,
				       struct sm_code_range other)
{
	size_t at = sm_code_ranges_from(ranges, other.start);
	return at < ranges->count && ranges->items[at].start < other.end;
}
