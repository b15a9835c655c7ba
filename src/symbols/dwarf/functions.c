#include "symbols/dwarf/functions.h"

#include "base/text.h"
#include <dwarf.h>

/* References between DIEs may form a loop. */
enum { MOST_REFERENCES = 16, MOST_SCOPES = 64 };

void sm_dwarf_functions_free(struct sm_dwarf_functions *functions)
{
	sm_table_free(&functions->known);
	sm_table_free(&functions->families);
	sm_vec_free(&functions->children);
	sm_arena_free(&functions->arena);
}

static bool follow(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute reference;
	Dwarf_Die target;
	if (!dwarf_formref_die(dwarf_attr(die, attribute, &reference), &target))
		return false;
	*die = target;
	return true;
}

/* The DIE that stands where the source declared the thing: inside its namespace or class. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
	for (unsigned i = 0; i < MOST_REFERENCES; i++)
		if (!follow(&die, DW_AT_abstract_origin) && !follow(&die, DW_AT_specification) &&
		    !follow(&die, DW_AT_signature))
			break;
	return die;
}

/* Steps from `die` down to its child that is or contains `target`. */
static struct sm_error *step_towards(struct sm_dwarf_functions *functions, Dwarf_Die *die,
				     const Dwarf_Die *target, bool *stepped)
{
	const void *key = die->addr;
	struct sm_dwarf_family *family = sm_table_find(&functions->families, &key);
	if (!family) {
		SM_TRY_ALLOC(family = sm_table_put(&functions->families, &key));
		family->first = functions->children.count;
		Dwarf_Die child;
		for (int end = dwarf_child(die, &child); !end;
		     end = dwarf_siblingof(&child, &child))
			SM_TRY_ALLOC(sm_vec_push(&functions->children, child));
		family->count = functions->children.count - family->first;
	}
	const Dwarf_Die *all = functions->children.items;
	struct {
		const Dwarf_Die *items;
		size_t count;
	} children = { family->count ? all + family->first : NULL, family->count };
	size_t before = sm_partition_point(child, &children, child->addr <= target->addr);
	if ((*stepped = before))
		*die = children.items[before - 1];
	return NULL;
}

/* DIEs do not point to their parents. `found` is false at the top of the unit. */
static struct sm_error *find_parent(struct sm_dwarf_functions *functions, Dwarf_Die *die,
				    bool *found, Dwarf_Die *ret)
{
	Dwarf_Die at;
	bool stepped = dwarf_diecu(die, &at, NULL, NULL);
	*found = false;
	while (stepped) {
		SM_TRY(step_towards(functions, &at, die, &stepped));
		if (at.addr == die->addr)
			return NULL;
		if (dwarf_tag(&at) != DW_TAG_lexical_block) {
			*found = true;
			*ret = at;
		}
	}
	*found = false;
	return NULL;
}

/* Spelt as the demangler would, less the numbers that only a mangled name has. */
static const char *scope_name(Dwarf_Die *scope, const char *member)
{
	const char *name = dwarf_diename(scope);
	if (name)
		return name;
	if (dwarf_tag(scope) == DW_TAG_namespace)
		return "(anonymous namespace)";
	return sm_starts_with(member, "operator()") ? "{lambda}" : "{unnamed type}";
}

static struct sm_error *qualify(struct sm_dwarf_functions *functions, Dwarf_Die die,
				const char **name)
{
	for (unsigned i = 0; i < MOST_SCOPES; i++) {
		Dwarf_Die parent;
		bool found;
		SM_TRY(find_parent(functions, &die, &found, &parent));
		if (!found)
			break;
		die = declaration_of(parent);
		SM_AUTO_FREE char *longer = sm_format("%s::%s", scope_name(&die, *name), *name);
		SM_TRY_ALLOC(longer &&
			     (*name = sm_arena_string(&functions->arena, sm_text_of(longer))));
	}
	return NULL;
}

/* 0 in a unit that dwz made of the parts that several units share. */
static uint64_t language_of(Dwarf_Die *die)
{
	Dwarf_Die unit;
	return dwarf_diecu(die, &unit, NULL, NULL) ? sm_dwarf_number(&unit, DW_AT_language) : 0;
}

static bool has_scopes(uint64_t language)
{
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
	       language == DW_LANG_ObjC_plus_plus || language == DW_LANG_Rust;
}

static struct sm_error *describe(struct sm_dwarf_functions *functions, Dwarf_Die *die,
				 uint64_t language, struct sm_dwarf_function *ret)
{
	Dwarf_Attribute attribute;
	int line;
	ret->start_line = dwarf_decl_line(die, &line) ? 0 : (uint32_t)line;
	if (dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute) ||
	    dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute)) {
		ret->name = dwarf_formstring(&attribute);
		return NULL;
	}
	/* gcc gives no mangled name to a function that other units cannot call. */
	ret->name = dwarf_diename(die);
	Dwarf_Die declaration = declaration_of(*die);
	if (ret->name && (has_scopes(language) || has_scopes(language_of(&declaration))))
		SM_TRY(qualify(functions, declaration, &ret->name));
	return NULL;
}

struct sm_error *sm_dwarf_function(struct sm_dwarf_functions *functions, Dwarf_Die *die,
				   struct sm_dwarf_function *ret)
{
	Dwarf_Die origin = *die;
	if (dwarf_tag(die) == DW_TAG_inlined_subroutine)
		follow(&origin, DW_AT_abstract_origin);
	const void *key = origin.addr;
	struct sm_dwarf_function *known = sm_table_find(&functions->known, &key);
	if (!known) {
		SM_TRY_ALLOC(known = sm_table_put(&functions->known, &key));
		SM_TRY(describe(functions, &origin, language_of(die), known));
	}
	*ret = *known;
	return NULL;
}
