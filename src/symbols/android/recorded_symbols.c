#include "symbols/android/recorded_symbols.h"

static void take_if_nearer(const struct sm_symbol_table *table, const char *module,
			   uint64_t address, struct sm_found_symbol *best)
{
	const struct sm_symbol *symbol = sm_symbol_table_find(table, address);
	if (symbol &&
	    (symbol->start > best->start || (symbol->start == best->start && !best->name)))
		*best = (struct sm_found_symbol){ symbol->start, symbol->name, module };
}

struct sm_found_symbol sm_find_recorded_symbol(const struct sm_recorded_file *file,
					       const struct sm_kallsyms *kallsyms, uint64_t address)
{
	const struct sm_recorded_symbol *below = sm_recorded_symbol_below(file, address);
	struct sm_found_symbol best = { 0 };
	if (below)
		best = (struct sm_found_symbol){
			below->start, address - below->start < below->length ? below->name : NULL
		};
	if (!kallsyms)
		return best;
	take_if_nearer(&kallsyms->image, NULL, address, &best);
	sm_for_each(module, &kallsyms->modules)
		take_if_nearer(&module->symbols, module->name, address, &best);
	return best;
}
