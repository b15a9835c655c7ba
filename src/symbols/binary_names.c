#include "symbols/binary_names.h"

#include "symbols/elf_symbols.h"
#include "symbols/finder.h"
#include "symbols/plt.h"

struct tables {
	struct sm_symbol_table functions, stubs;
	bool stubs_were_read;
};

static void free_tables(struct tables *tables)
{
	sm_vec_free(&tables->functions);
	sm_vec_free(&tables->stubs);
}

static struct sm_error *name_address(const struct sm_binary *binary, struct tables *tables,
				     uint32_t location, uint64_t address, struct sm_names *names)
{
	const struct sm_symbol *symbol = sm_symbol_table_find(&tables->functions, address);
	if (symbol && !symbol->unsized)
		return sm_names_add(names, location, symbol->name, "");

	if (binary->code && !tables->stubs_were_read)
		SM_TRY(sm_elf_read_plt(binary->code, &tables->functions, &tables->stubs));
	tables->stubs_were_read = true;
	const struct sm_symbol *stub = sm_symbol_table_find(&tables->stubs, address);
	if (stub)
		return sm_names_add(names, location, stub->name, "@plt");
	if (symbol)
		return sm_names_add(names, location, symbol->name, "");
	if (!binary->debug && !binary->is_vdso)
		names->shortfall = SM_SHORTFALL_STRIPPED;
	return NULL;
}

static struct sm_error *name_all(const struct sm_binary *binary, struct sm_names *names)
{
	const struct sm_profile *profile = names->profile;
	const struct sm_elf *layout = binary->code ? binary->code : binary->debug;
	SM_GUARD(free_tables) struct tables tables = { 0 };
	SM_TRY(sm_elf_add_symbols(binary->debug, SHT_SYMTAB, &tables.functions));
	SM_TRY(sm_elf_add_symbols(binary->code, SHT_DYNSYM, &tables.functions));
	sm_symbol_table_finish(&tables.functions);

	for (size_t i = 0; i < names->count; i++) {
		const struct sm_location *location = &profile->locations.items[names->locations[i]];
		uint64_t address;
		if (sm_elf_address(layout, &profile->mappings.items[location->mapping].key,
				   location->key.position, &address))
			SM_TRY(name_address(binary, &tables, names->locations[i], address, names));
	}
	return NULL;
}

struct sm_error *sm_name_from_binary(struct sm_binary *binary, const struct sm_search *search,
				     struct sm_names *names)
{
	SM_TRY(sm_binary_find(binary, search));
	if (binary->code || binary->debug)
		SM_TRY(name_all(binary, names));
	else
		names->shortfall = SM_SHORTFALL_MISSING;
	sm_binary_close(binary);

	if (!names->shortfall || !binary->rejection)
		return NULL;
	names->shortfall = SM_SHORTFALL_NONE;
	return sm_names_warn(names, "frames of %s are left unnamed: %s",
			     binary->places.items[0].path, binary->rejection);
}
