#include "symbols/dwarf/navigator.h"

/* Of the units that were read in turn. Those that share one mostly follow each other. */
enum { MOST_KEPT_TABLES = 8 };

static void free_families(struct sm_families *families)
{
	sm_table_free(&families->parents);
	sm_vec_free(&families->children);
}

void sm_navigator_free(struct sm_navigator *navigator)
{
	sm_abbreviation_store_free(&navigator->abbreviations);
	free_families(&navigator->at_home);
	free_families(&navigator->abroad);
	sm_table_free(&navigator->visited);
	sm_arena_free(&navigator->arena);
}

void sm_navigator_leave_home(struct sm_navigator *navigator)
{
	free_families(&navigator->at_home);
	if (!navigator->visited.count && navigator->abbreviations.parsed.count >= MOST_KEPT_TABLES)
		sm_abbreviation_store_free(&navigator->abbreviations);
}

/* The unit at that offset, or NULL if it is damaged. */
static struct sm_error *visit(struct sm_navigator *navigator, const struct sm_unit *from,
			      const struct sm_dwarf *file, enum sm_dwarf_section section,
			      uint64_t offset, const struct sm_unit **ret)
{
	struct sm_cursor cur = sm_dwarf_at(file->sections[section], offset);
	const uint8_t *key = cur.data + offset;
	if (key == navigator->home->header.bytes.data) {
		*ret = navigator->home;
		return NULL;
	}
	struct sm_visited_unit *visited = sm_table_put(&navigator->visited, &key);
	SM_TRY_ALLOC(visited);
	if (!visited->unit) {
		SM_TRY_ALLOC(visited->unit =
				     sm_arena_alloc(&navigator->arena, sizeof(*visited->unit)));
		/* Only names are read there, for which any skeleton will do. */
		SM_TRY(sm_unit_open(file, sm_next_unit(&cur, section == SM_DEBUG_TYPES),
				    file->role == SM_DWARF_SPLIT ? from : NULL,
				    &navigator->abbreviations, visited->unit));
	}
	*ret = visited->unit->is_damaged ? NULL : visited->unit;
	return NULL;
}

static struct sm_error *locate_offset(struct sm_navigator *navigator, const struct sm_unit *from,
				      const struct sm_dwarf *file, uint64_t offset,
				      struct sm_die_place *ret)
{
	size_t before = file ? sm_partition_point(start, &file->unit_offsets, *start <= offset) : 0;
	if (!before)
		return NULL;
	uint64_t start = file->unit_offsets.items[before - 1];
	ret->offset = offset - start;
	return visit(navigator, from, file, SM_DEBUG_INFO, start, &ret->unit);
}

static struct sm_error *locate_type(struct sm_navigator *navigator, const struct sm_unit *from,
				    uint64_t signature, struct sm_die_place *ret)
{
	const struct sm_type_unit *type = sm_table_find(&from->file->type_units, &signature);
	if (type)
		SM_TRY(visit(navigator, from, from->file, type->section, type->offset, &ret->unit));
	ret->offset = ret->unit ? ret->unit->header.type_at : 0;
	return NULL;
}

struct sm_error *sm_navigator_locate(struct sm_navigator *navigator, const struct sm_unit *unit,
				     struct sm_dwarf_value reference, struct sm_die_place *ret)
{
	*ret = (struct sm_die_place){ 0 };
	switch (reference.form) {
	case DW_FORM_ref1 ... DW_FORM_ref_udata:
		*ret = (struct sm_die_place){ unit, reference.number };
		return NULL;
	case DW_FORM_ref_addr:
		return locate_offset(navigator, unit, unit->file, reference.number, ret);
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_GNU_ref_alt:
		return locate_offset(navigator, unit, unit->file->supplement, reference.number,
				     ret);
	case DW_FORM_ref_sig8:
		return locate_type(navigator, unit, reference.number, ret);
	default:
		return NULL;
	}
}

struct sm_error *sm_navigator_follow(struct sm_navigator *navigator, struct sm_die *die,
				     enum sm_attribute attribute, bool *moved)
{
	struct sm_die_place from = { die->unit, die->offset }, to = { 0 };
	if (sm_die_has(die, attribute))
		SM_TRY(sm_navigator_locate(navigator, die->unit, die->values[attribute], &to));
	*moved = to.unit && sm_die_read(to.unit, to.offset, die);
	if (to.unit && !*moved)
		sm_die_read(from.unit, from.offset, die);
	return NULL;
}

/* Steps over a DIE and all below it. False at the end of a list of children. */
static bool skip_tree(const struct sm_unit *unit, struct sm_cursor *cur)
{
	size_t depth = 0;
	do {
		const struct sm_abbreviation *layout = sm_die_begin(unit, cur);
		if (!layout) {
			if (!depth--)
				return false;
		} else if (layout->attributes & 1U << SM_AT_SIBLING) {
			struct sm_die die;
			sm_die_read_values(unit, layout, cur, &die);
			struct sm_dwarf_value sibling = die.values[SM_AT_SIBLING];
			if (sibling.form != DW_FORM_ref_addr && sibling.number >= cur->pos)
				*cur = sm_dwarf_at(*cur, sibling.number);
			else
				depth += layout->has_children;
		} else {
			sm_die_skip_values(unit, layout, cur);
			depth += layout->has_children;
		}
	} while (depth && !cur->failed);
	return !cur->failed;
}

/* The offset of the child that is or contains `target`, or 0. */
static struct sm_error *find_child(struct sm_families *families, const struct sm_die *parent,
				   size_t target, size_t *ret)
{
	const struct sm_unit *unit = parent->unit;
	const uint8_t *key = unit->header.bytes.data + parent->offset;
	struct sm_family *family = sm_table_find(&families->parents, &key);
	if (!family) {
		SM_TRY_ALLOC(family = sm_table_put(&families->parents, &key));
		family->first = families->children.count;
		struct sm_cursor cur = sm_dwarf_at(unit->header.bytes, parent->end);
		for (size_t child = cur.pos; parent->layout->has_children && skip_tree(unit, &cur);
		     child = cur.pos)
			SM_TRY_ALLOC(sm_vec_push(&families->children, child));
		family->count = families->children.count - family->first;
	}
	struct {
		const size_t *items;
		size_t count;
	} children = { family->count ? families->children.items + family->first : NULL,
		       family->count };
	size_t before = sm_partition_point(child, &children, *child <= target);
	*ret = before ? children.items[before - 1] : 0;
	return NULL;
}

/* DIEs do not point to their parents, so the way is found from the top. */
struct sm_error *sm_navigator_climb(struct sm_navigator *navigator, struct sm_die *die, bool *moved)
{
	const struct sm_unit *unit = die->unit;
	struct sm_families *families =
		unit == navigator->home ? &navigator->at_home : &navigator->abroad;
	struct sm_die at = unit->root;
	size_t parent = 0, child;
	*moved = false;
	for (;;) {
		SM_TRY(find_child(families, &at, die->offset, &child));
		if (child == die->offset)
			break;
		if (!sm_die_read(unit, child, &at))
			return NULL;
		parent = at.layout->tag == DW_TAG_lexical_block ? parent : child;
	}
	*moved = parent && sm_die_read(unit, parent, die);
	return NULL;
}
