/*
 * Getting from one DIE to another: along references, which may lead into other units and files,
 * and up to parents. It is for one thread, and keeps what it learns of the other units.
 */
#pragma once

#include "symbols/dwarf/unit.h"

/* The children of one DIE, in `sm_families.children`. */
struct sm_family {
	const uint8_t *key; /* the parent's address */
	size_t first, count;
};

struct sm_families {
	SM_TABLE(struct sm_family) parents;
	SM_VEC(size_t) children; /* offsets */
};

struct sm_visited_unit {
	const uint8_t *key; /* its address */
	struct sm_unit *unit;
};

/* All zeros is a new one. */
struct sm_navigator {
	struct sm_abbreviation_store abbreviations;
	const struct sm_unit *home; /* the unit being read; set it before all else */
	struct sm_families at_home, abroad;
	SM_TABLE(struct sm_visited_unit) visited;
	struct sm_arena arena;
};

/* Leaves a new one. Due before any file that it has seen is unloaded. */
void sm_navigator_free(struct sm_navigator *navigator);

/* Due between two units. */
void sm_navigator_leave_home(struct sm_navigator *navigator);

/* Where a DIE is. */
struct sm_die_place {
	const struct sm_unit *unit; /* NULL for nowhere */
	uint64_t offset;
};

/* Where a reference leads. The DIE is not read. */
struct sm_error *sm_navigator_locate(struct sm_navigator *navigator, const struct sm_unit *unit,
				     struct sm_dwarf_value reference, struct sm_die_place *ret);

/* Moves `die` along the attribute, if it has it and that leads to a DIE. */
struct sm_error *sm_navigator_follow(struct sm_navigator *navigator, struct sm_die *die,
				     enum sm_attribute attribute, bool *moved);

/* Moves `die` to its parent, past lexical blocks, unless that is the unit itself. */
struct sm_error *sm_navigator_climb(struct sm_navigator *navigator, struct sm_die *die,
				    bool *moved);
