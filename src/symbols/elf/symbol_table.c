#include "symbols/elf/symbol_table.h"

static int compare_starts(const void *left, const void *right)
{
	const struct sm_symbol *a = left, *b = right;
	return SM_COMPARE(a->start, b->start);
}

/* Best first. The name decides last, so the choice is always the same. */
static int compare_aliases(const struct sm_symbol *a, const struct sm_symbol *b)
{
	if (a->rank != b->rank)
		return SM_COMPARE(b->rank, a->rank);
	size_t a_underscores = strspn(a->name, "_"), b_underscores = strspn(b->name, "_");
	if (a_underscores != b_underscores)
		return SM_COMPARE(a_underscores, b_underscores);
	size_t a_length = strlen(a->name), b_length = strlen(b->name);
	if (a_length != b_length)
		return SM_COMPARE(b_length, a_length);
	int order = strcmp(a->name, b->name);
	return order ? order : SM_COMPARE(b->end, a->end);
}

static bool is_sorted(const struct sm_symbol_table *table)
{
	for (size_t i = 1; i < table->count; i++)
		if (table->items[i - 1].start > table->items[i].start)
			return false;
	return true;
}

/* Of the first `count` symbols, how many up to the innermost that has not ended at `address`. */
static size_t enclosing(const struct sm_symbol_table *table, size_t count, uint64_t address)
{
	while (count && table->items[count - 1].end <= address)
		count = table->items[count - 1].outer_plus_one;
	return count;
}

void sm_symbol_table_finish(struct sm_symbol_table *table)
{
	if (!is_sorted(table))
		sm_vec_sort(table, compare_starts);
	size_t kept = 0;
	for (size_t i = 0; i < table->count;) {
		/* Folding identical code leaves thousands at one address, too many to sort by name.
		 */
		struct sm_symbol *symbol = &table->items[i++];
		bool has_aliases = false;
		for (; i < table->count && table->items[i].start == symbol->start; i++) {
			has_aliases =
				has_aliases || strcmp(table->items[i].name, symbol->name) != 0;
			if (compare_aliases(&table->items[i], symbol) < 0)
				symbol = &table->items[i];
		}
		symbol->has_aliases = has_aliases;
		struct sm_symbol *last = kept ? &table->items[kept - 1] : NULL;
		if (last && last->unsized)
			last->end = SM_MIN(last->end, symbol->start);
		symbol->outer_plus_one = (uint32_t)enclosing(table, kept, symbol->start);
		/* A bare label inside a function is no function. */
		if (!symbol->unsized || !symbol->outer_plus_one)
			table->items[kept++] = *symbol;
	}
	table->count = kept;
}

const struct sm_symbol *sm_symbol_table_find(const struct sm_symbol_table *table, uint64_t address)
{
	size_t count = enclosing(table, sm_partition_point(symbol, table, symbol->start <= address),
				 address);
	return count ? &table->items[count - 1] : NULL;
}
