#include "symbols/dwarf/unit.h"

#include <dwarf.h>

enum { DEEPEST_NESTING = 1000 };

struct walk {
	struct sm_unit *unit;
	size_t homeless; /* probes that are in no function yet */
	bool thorough;	 /* also look inside types, and inside functions that have no probe */
};

/* A function takes the probes that are in none yet; an inlined one takes those of its caller. */
static bool may_take(const struct sm_probe *probe, uint32_t caller_plus_one)
{
	/* Scopes are numbered as they are met, so the caller's own come after it. */
	return caller_plus_one ? probe->scope_plus_one >= caller_plus_one : !probe->scope_plus_one;
}

/* Gives the new scope plus one, or 0 if the DIE covers no probe. */
static struct sm_error *add_scope(struct walk *walk, Dwarf_Die *die, uint32_t caller_plus_one,
				  uint32_t *ret)
{
	struct sm_unit *unit = walk->unit;
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;
	*ret = 0;
	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0) {
		if (!sm_dwarf_is_live(unit->dwarf, start))
			continue;
		for (size_t i = sm_unit_first_probe(unit, start);
		     i < unit->probes.count && unit->probes.items[i].address < end; i++) {
			struct sm_probe *probe = &unit->probes.items[i];
			if (!may_take(probe, caller_plus_one))
				continue;
			walk->homeless -= !probe->scope_plus_one;
			*ret = probe->scope_plus_one = (uint32_t)unit->scopes.count + 1;
		}
	}
	unit->damaged |= next < 0;
	if (*ret)
		SM_TRY_ALLOC(
			sm_vec_push(&unit->scopes, (struct sm_scope){ *die, caller_plus_one }));
	return NULL;
}

static struct sm_error *visit_children(struct walk *walk, Dwarf_Die *parent,
				       uint32_t scope_plus_one, unsigned depth);

static struct sm_error *visit(struct walk *walk, Dwarf_Die *die, uint32_t scope_plus_one,
			      unsigned depth)
{
	bool enter = walk->thorough;
	switch (dwarf_tag(die)) {
	case DW_TAG_subprogram:
		SM_TRY(add_scope(walk, die, 0, &scope_plus_one));
		enter |= scope_plus_one != 0;
		break;
	case DW_TAG_inlined_subroutine:
		if (scope_plus_one)
			SM_TRY(add_scope(walk, die, scope_plus_one, &scope_plus_one));
		enter |= scope_plus_one != 0;
		break;
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
		enter = true;
		break;
	case DW_TAG_invalid:
		walk->unit->damaged = true;
		break;
	default:
		break;
	}
	return enter ? visit_children(walk, die, scope_plus_one, depth + 1) : NULL;
}

static struct sm_error *visit_children(struct walk *walk, Dwarf_Die *parent,
				       uint32_t scope_plus_one, unsigned depth)
{
	Dwarf_Die die;
	int status = depth < DEEPEST_NESTING ? dwarf_child(parent, &die) : -1;
	for (; status == 0; status = dwarf_siblingof(&die, &die)) {
		SM_TRY(visit(walk, &die, scope_plus_one, depth));
		if (walk->unit->damaged || (!scope_plus_one && !walk->homeless))
			break;
	}
	walk->unit->damaged |= status < 0;
	return NULL;
}

struct sm_error *sm_unit_find_scopes(struct sm_unit *unit, Dwarf_Die *root)
{
	struct walk walk = { .unit = unit, .homeless = unit->probes.count };
	SM_TRY(visit_children(&walk, root, 0, 0));
	/* Lambdas, nested functions and some methods lie in parts that are mostly not worth
	 * reading. */
	walk.thorough = true;
	return walk.homeless ? visit_children(&walk, root, 0, 0) : NULL;
}
