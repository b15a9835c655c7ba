#include "unwind/tables.h"

static bool is_borrowed(const struct sm_unwind_tables *tables, struct sm_unwind_table *const *table)
{
	return (*table)->binary !=
	       tables->binaries->entries.items[table - tables->by_binary.items].binary;
}

/* A binary that was not found may turn up under another path, in a later process. */
static void retry_if_missing(struct sm_unwind_tables *tables, struct sm_unwind_table **table)
{
	if (is_borrowed(tables, table)) {
		*table = NULL; /* the cache's knows only the first path */
		tables->generation++;
		return;
	}
	struct sm_binary *binary = (*table)->binary;
	size_t searched = (*table)->places_searched;
	if (!searched || searched == binary->places.count || binary->code)
		return;
	sm_unwind_table_free(sm_take(*table));
	sm_binary_close(binary);
	binary->searched = false;
	tables->generation++;
}

struct sm_error *sm_unwind_tables_update(struct sm_unwind_tables *tables)
{
	struct sm_binaries *binaries = tables->binaries;
	size_t file_count = tables->profile->files.count;
	if (tables->files_seen == file_count)
		return NULL;
	SM_TRY(sm_binaries_update(binaries, tables->profile, tables->files_seen));
	SM_TRY_ALLOC(sm_vec_fill_to(&tables->by_binary, binaries->entries.count));

	for (; tables->files_seen < file_count; tables->files_seen++) {
		SM_TRY(sm_jit_tables_add(&tables->jit, tables->profile, tables->files_seen));
		uint32_t plus_one = binaries->by_file.items[tables->files_seen];
		if (!plus_one)
			continue;
		struct sm_unwind_table **table = &tables->by_binary.items[plus_one - 1];
		if (*table)
			retry_if_missing(tables, table);
		const struct sm_binary_entry *entry = &binaries->entries.items[plus_one - 1];
		if (!*table && tables->cache && !entry->key.file && !entry->key.archive &&
		    entry->binary->places.count == 1)
			SM_TRY(sm_unwind_cache_get(tables->cache, entry->binary, binaries->search,
						   table));
		if (!*table)
			*table = sm_unwind_table_new(entry->binary, binaries->search);
		SM_TRY_ALLOC(*table);
	}
	return NULL;
}

void sm_unwind_tables_free(struct sm_unwind_tables *tables)
{
	sm_for_each(table, &tables->by_binary)
		if (*table && !is_borrowed(tables, table))
			sm_unwind_table_free(*table);
	sm_vec_free(&tables->by_binary);
	sm_jit_tables_free(&tables->jit);
}
