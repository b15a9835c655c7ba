#include "symbols/dwarf/functions.h"

/* References between DIEs may form a loop. */
enum { MOST_REFERENCES = 16, MOST_SCOPES = 64 };

/* What a DIE says, together with those that it refers to. The nearest counts. */
struct declaration {
	const char *name, *linkage_name;
	uint64_t line, file;
	bool has_line, has_file;
};

static void take_from(const struct sm_navigator *navigator, const struct sm_die *die,
		      struct declaration *known)
{
	known->name = known->name ? known->name : sm_die_string(die, SM_AT_NAME);
	if (!known->linkage_name)
		known->linkage_name = sm_die_string(die, SM_AT_LINKAGE_NAME);
	if (!known->has_line && (known->has_line = sm_die_has(die, SM_AT_DECL_LINE)))
		known->line = sm_die_number(die, SM_AT_DECL_LINE);
	if (!known->has_file && (known->has_file = sm_die_has(die, SM_AT_DECL_FILE)) &&
	    die->unit == navigator->home)
		known->file = sm_die_number(die, SM_AT_DECL_FILE);
}

/* Moves to the DIE that stands where the source declared the thing: in its namespace or class. */
static struct sm_error *go_to_declaration(struct sm_navigator *navigator, struct sm_die *die,
					  struct declaration *ret)
{
	*ret = (struct declaration){ .file = UINT64_MAX };
	bool moved = true;
	for (unsigned i = 0; moved && i < MOST_REFERENCES; i++) {
		take_from(navigator, die, ret);
		enum sm_attribute onward =
			sm_die_has(die, SM_AT_ABSTRACT_ORIGIN) ? SM_AT_ABSTRACT_ORIGIN
			: sm_die_has(die, SM_AT_SPECIFICATION) ? SM_AT_SPECIFICATION
							       : SM_AT_SIGNATURE;
		SM_TRY(sm_navigator_follow(navigator, die, onward, &moved));
	}
	return NULL;
}

/* Spelt as the demangler would, less the numbers that only a mangled name has. */
static const char *name_of_unnamed(const struct sm_die *scope, const char *member)
{
	if (scope->layout->tag == DW_TAG_namespace)
		return "(anonymous namespace)";
	return sm_starts_with(member, "operator()") ? "{lambda}" : "{unnamed type}";
}

static struct sm_error *qualify(struct sm_navigator *navigator, struct sm_die *die,
				struct sm_arena *arena, const char **name)
{
	const char *parts[1 + MOST_SCOPES] = { *name }; /* innermost first */
	size_t count = 1, size = strlen(*name) + 1;
	for (bool moved; count <= MOST_SCOPES; count++) {
		struct declaration scope;
		SM_TRY(sm_navigator_climb(navigator, die, &moved));
		if (!moved)
			break;
		SM_TRY(go_to_declaration(navigator, die, &scope));
		parts[count] = scope.name ? scope.name : name_of_unnamed(die, parts[count - 1]);
		size += strlen(parts[count]) + strlen("::");
	}
	char *end = sm_arena_alloc(arena, size);
	SM_TRY_ALLOC(*name = end);
	while (count--)
		end = stpcpy(stpcpy(end, parts[count]), count ? "::" : "");
	return NULL;
}

/* False for a unit that dwz made of the parts that several units share: it has no language. */
static bool has_scopes(const struct sm_unit *unit)
{
	enum { C_PLUS_PLUS_17 = 0x2a, C_PLUS_PLUS_20 };
	uint64_t language = sm_die_number(&unit->root, SM_AT_LANGUAGE);
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
	       language == C_PLUS_PLUS_17 || language == C_PLUS_PLUS_20 ||
	       language == DW_LANG_ObjC_plus_plus || language == DW_LANG_Rust;
}

struct sm_error *sm_dwarf_function(struct sm_navigator *navigator, struct sm_die_place place,
				   struct sm_arena *arena, struct sm_dwarf_function *ret)
{
	struct sm_die die;
	struct declaration known = { .file = UINT64_MAX };
	if (place.unit && sm_die_read(place.unit, place.offset, &die))
		SM_TRY(go_to_declaration(navigator, &die, &known));
	*ret = (struct sm_dwarf_function){ known.linkage_name ? known.linkage_name : known.name,
					   (uint32_t)known.line, known.file };
	/* gcc gives no mangled name to a function that other units cannot call. */
	if (!known.linkage_name && known.name &&
	    (has_scopes(navigator->home) || has_scopes(die.unit)))
		SM_TRY(qualify(navigator, &die, arena, &ret->name));
	return NULL;
}
