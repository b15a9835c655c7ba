#include "symbols/native/binary_names.h"

#include "symbols/elf/plt.h"
#include "symbols/elf/symbols.h"
#include "symbols/find/finder.h"
#include "symbols/native/lookups.h"

struct tables {
	struct sm_symbol_table functions, stubs;
	bool stubs_were_read;
};

static void free_tables(struct tables *tables)
{
	sm_vec_free(&tables->functions);
	sm_vec_free(&tables->stubs);
}

/* Stubs have no lines, so they are named at once; all else joins `lookups`. */
static struct sm_error *look_up(const struct sm_binary *binary, struct tables *tables,
				struct sm_lookup lookup, struct sm_lookups *lookups,
				struct sm_names *names)
{
	const struct sm_symbol *symbol = sm_symbol_table_find(&tables->functions, lookup.address);
	if (!symbol || symbol->unsized) {
		if (binary->code && !tables->stubs_were_read)
			SM_TRY(sm_elf_read_plt(binary->code, &tables->functions, &tables->stubs));
		tables->stubs_were_read = true;
		const struct sm_symbol *stub = sm_symbol_table_find(&tables->stubs, lookup.address);
		if (stub)
			return sm_names_add(names, lookup.location, stub->name, "@plt");
	}
	lookup.symbol = symbol ? symbol->name : NULL;
	lookup.unsized = symbol && symbol->unsized;
	SM_TRY_ALLOC(sm_vec_push(lookups, lookup));
	return NULL;
}

static struct sm_error *name_all(const struct sm_binary *binary, const struct sm_search *search,
				 struct sm_names *names)
{
	const struct sm_profile *profile = names->profile;
	const struct sm_elf *layout = binary->code ? binary->code : binary->debug;
	SM_GUARD(free_tables) struct tables tables = { 0 };
	SM_TRY(sm_elf_add_symbols(binary->debug, SHT_SYMTAB, &tables.functions));
	SM_TRY(sm_elf_add_symbols(binary->code, SHT_DYNSYM, &tables.functions));
	sm_symbol_table_finish(&tables.functions);

	const struct sm_elf *richest = binary->dwarf   ? binary->dwarf
				       : binary->debug ? binary->debug
						       : layout;
	SM_TRY(sm_names_credit(names, 0, richest->path));

	SM_AUTO_VEC struct sm_lookups lookups = { 0 };
	for (size_t i = 0; i < names->count; i++) {
		struct sm_lookup lookup = { .location = names->locations[i] };
		const struct sm_location *location = &profile->locations.items[lookup.location];
		if (sm_elf_address(layout, &profile->mappings.items[location->mapping].key,
				   location->key.position, &lookup.address))
			SM_TRY(look_up(binary, &tables, lookup, &lookups, names));
	}
	SM_TRY(sm_name_lookups(binary, search, &lookups, names));
	sm_for_each(lookup, &lookups)
		if (!lookup->named && !binary->debug && !binary->is_vdso)
			names->why_unnamed = SM_UNNAMED_STRIPPED;
	return NULL;
}

struct sm_error *sm_name_from_binary(struct sm_binary *binary, const struct sm_search *search,
				     struct sm_names *names)
{
	SM_TRY(sm_binary_find(binary, search));
	if (binary->code || binary->debug)
		SM_TRY(name_all(binary, search, names));
	else
		names->why_unnamed = SM_UNNAMED_MISSING;
	bool lacks_lines = search->symbols == SM_SYMBOLS_LINES && binary->code && !binary->dwarf;
	sm_binary_close(binary);

	if (!binary->rejection || (!names->why_unnamed && !lacks_lines))
		return NULL;
	const char *loss = names->why_unnamed ? "are left unnamed" : "have no lines";
	names->why_unnamed = SM_UNNAMED_NONE;
	return sm_names_warn(names, "frames of %s %s: %s", binary->name, loss, binary->rejection);
}
