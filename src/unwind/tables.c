#include "unwind/tables.h"

static bool is_borrowed(const struct sm_modules *modules, struct sm_module *const *module)
{
	return (*module)->binary !=
	       modules->binaries->entries.items[module - modules->by_binary.items].binary;
}

/* A binary that was not found may turn up under another path, in a later process. */
static void retry_if_missing(struct sm_modules *modules, struct sm_module **module)
{
	if (is_borrowed(modules, module)) {
		*module = NULL; /* the cache's knows only the first path */
		modules->generation++;
		return;
	}
	struct sm_binary *binary = (*module)->binary;
	size_t searched = (*module)->places_searched;
	if (!searched || searched == binary->places.count || binary->code)
		return;
	sm_module_free(sm_take(*module));
	sm_binary_close(binary);
	binary->searched = false;
	modules->generation++;
}

struct sm_error *sm_modules_update(struct sm_modules *modules)
{
	struct sm_binaries *binaries = modules->binaries;
	size_t file_count = modules->profile->files.count;
	if (modules->files_seen == file_count)
		return NULL;
	SM_TRY(sm_binaries_update(binaries, modules->profile, modules->files_seen));
	SM_TRY_ALLOC(sm_vec_fill_to(&modules->by_binary, binaries->entries.count));

	for (; modules->files_seen < file_count; modules->files_seen++) {
		uint32_t plus_one = binaries->by_file.items[modules->files_seen];
		if (!plus_one)
			continue;
		struct sm_module **module = &modules->by_binary.items[plus_one - 1];
		if (*module)
			retry_if_missing(modules, module);
		const struct sm_binary_entry *entry = &binaries->entries.items[plus_one - 1];
		if (!*module && modules->cache && !entry->key.file &&
		    entry->binary->places.count == 1)
			SM_TRY(sm_module_cache_get(modules->cache, entry->binary, binaries->search,
						   module));
		if (!*module)
			*module = sm_module_new(entry->binary, binaries->search);
		SM_TRY_ALLOC(*module);
	}
	return NULL;
}

void sm_modules_free(struct sm_modules *modules)
{
	sm_for_each(module, &modules->by_binary)
		if (*module && !is_borrowed(modules, module))
			sm_module_free(*module);
	sm_vec_free(&modules->by_binary);
}
