#include "pipeline/rewrite/jit_names.h"

#include "base/text.h"
#include "process/path.h"
#include "record/change.h"
#include <ctype.h>

enum {
	SPACING = 4,	     /* of positions, so that a return address stays clear of the next */
	LONGEST_NAME = 4000, /* perf has room for PATH_MAX */
	FEWEST_MARKED_DIGITS = 8,
	FEWEST_BARE_DIGITS = 12,
};

struct named_position {
	struct sm_jit_position *position;
	sm_string name;
};

void sm_jit_names_free(struct sm_jit_names *names)
{
	sm_table_free(&names->positions);
	sm_vec_free(&names->functions);
	sm_arena_free(&names->arena);
}

static struct sm_jit_position_key key_of(const struct sm_profile *profile,
					 const struct sm_extent *extent, uint64_t address)
{
	return (struct sm_jit_position_key){ profile->mappings.items[extent->mapping].key.file,
					     sm_extent_position(extent, address) };
}

struct sm_error *sm_jit_names_touch(struct sm_jit_names *names, const struct sm_profile *profile,
				    const struct sm_extent *extent, uint64_t address)
{
	enum sm_file_kind kind = sm_file_of(profile, extent->mapping)->key.kind;
	if (!(extent->protection & SM_PROTECTION_EXECUTE) ||
	    (kind != SM_FILE_ANONYMOUS && kind != SM_FILE_JITDUMP))
		return NULL;
	struct sm_jit_position_key key = key_of(profile, extent, address);
	struct sm_jit_position *position = sm_table_put(&names->positions, &key);
	SM_TRY_ALLOC(position);
	position->mapping = extent->mapping;
	return NULL;
}

uint64_t sm_jit_names_address(const struct sm_jit_names *names, const struct sm_profile *profile,
			      const struct sm_extent *extent, uint64_t address)
{
	struct sm_jit_position_key key = key_of(profile, extent, address);
	const struct sm_jit_position *position = sm_table_find(&names->positions, &key);
	return position ? position->moved : 0;
}

/* A name may hold an address, as that of a Java lambda does. */
static void blank_out_addresses(char *path)
{
	for (char *at = path + 1; *at; at += *at != '\0') {
		size_t digits = 0;
		while (isxdigit((unsigned char)at[digits]))
			digits++;
		if (digits >= (tolower((unsigned char)at[-1]) == 'x' ? FEWEST_MARKED_DIGITS
								     : FEWEST_BARE_DIGITS))
			memset(at, '0', digits);
		at += digits;
	}
}

static struct sm_error *add_function(struct sm_jit_names *names, const char *name,
				     const struct named_position *run, size_t count,
				     struct sm_layout *layout, const char *file)
{
	struct sm_jit_function function = { (uint32_t)run->position->key.file,
					    .length = count * SPACING };
	SM_AUTO_FREE char *path = sm_format(SM_JIT_FUNCTION_PREFIX "%.*s]", LONGEST_NAME, name);
	SM_TRY_ALLOC(path);
	blank_out_addresses(path);
	SM_TRY(sm_layout_reserve(layout, SM_ZONE_ANONYMOUS, function.length, file,
				 &function.start));
	SM_TRY_ALLOC((function.path = sm_arena_string(&names->arena, sm_text_of(path))) &&
		     sm_vec_push(&names->functions, function));
	for (size_t i = 0; i < count; i++)
		run[i].position->moved = function.start + i * SPACING;
	return NULL;
}

static int compare_functions(const struct named_position *a, const struct named_position *b)
{
	return a->position->key.file != b->position->key.file
		       ? SM_COMPARE(a->position->key.file, b->position->key.file)
		       : SM_COMPARE(a->name, b->name);
}

static int compare_positions(const void *left, const void *right)
{
	const struct named_position *a = left, *b = right;
	int order = compare_functions(a, b);
	return order ? order : SM_COMPARE(a->position, b->position);
}

struct sm_error *sm_jit_names_finish_survey(struct sm_jit_names *names, struct sm_draft *draft,
					    struct sm_layout *layout, const char *file)
{
	struct sm_profile *profile = draft->profile;
	if (!names->positions.count)
		return NULL;
	sm_for_each(position, &names->positions)
		SM_TRY(sm_profile_add_location(profile, position->mapping, position->key.position,
					       &position->location));
	SM_TRY(sm_draft_name(draft));

	SM_AUTO_VEC SM_VEC(struct named_position) named = { 0 };
	sm_for_each(position, &names->positions) {
		const struct sm_function_key *function =
			sm_function_at(profile, &profile->locations.items[position->location], 0);
		struct named_position entry = { position,
						function->system_name ? function->name : 0 };
		/* A jitdump is not mapped in the result, so even its nameless code needs a place.
		 */
		if (entry.name ||
		    profile->files.items[position->key.file].key.kind == SM_FILE_JITDUMP)
			SM_TRY_ALLOC(sm_vec_push(&named, entry));
	}
	sm_vec_sort(&named, compare_positions);
	for (size_t first = 0, end = 0; first < named.count; first = end) {
		while (end < named.count &&
		       !compare_functions(&named.items[first], &named.items[end]))
			end++;
		SM_TRY(add_function(names, sm_string_of(profile, named.items[first].name),
				    &named.items[first], end - first, layout, file));
	}
	return NULL;
}
