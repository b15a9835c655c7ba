#include "symbols/android/recorded_names.h"

#include "process/path.h"
#include "symbols/android/art.h"
#include "symbols/android/recorded_symbols.h"

struct named_location {
	uint32_t key;
};

struct named_locations {
	SM_TABLE(struct named_location) table;
};

void sm_recorded_names_free(struct sm_recorded_names *recorded)
{
	sm_for_each(origin, &recorded->origins) {
		sm_simpleperf_free(origin->simpleperf);
		sm_kallsyms_free(&origin->kallsyms);
	}
	sm_vec_free(&recorded->origins);
	sm_proguard_free(&recorded->proguard);
}

struct sm_error *sm_recorded_names_add(struct sm_recorded_names *recorded, uint32_t origin,
				       struct sm_simpleperf *simpleperf)
{
	if (!simpleperf)
		return NULL;
	if (!sm_vec_fill_to(&recorded->origins, (size_t)origin + 1)) {
		sm_simpleperf_free(simpleperf);
		return sm_error_no_memory();
	}
	struct sm_recorded_origin *added = &recorded->origins.items[origin];
	added->simpleperf = simpleperf;
	SM_TRY(sm_kallsyms_copy_text(&added->kallsyms, &simpleperf->kallsyms));
	return sm_kallsyms_parse(&added->kallsyms);
}

const struct sm_simpleperf *sm_simpleperf_of_file(const struct sm_recorded_names *recorded,
						  const struct sm_file *file)
{
	return file->key.kind != SM_FILE_NONE && file->origin < recorded->origins.count
		       ? recorded->origins.items[file->origin].simpleperf
		       : NULL;
}

static const char *name_at(const struct sm_recorded_file *file, uint64_t address)
{
	return sm_find_recorded_symbol(file, NULL, address).name;
}

static const char *recorded_name(const struct sm_recorded_origin *origin,
				 const struct sm_profile *profile,
				 const struct sm_location *location)
{
	const struct sm_simpleperf *simpleperf = origin->simpleperf;
	const struct sm_file *file = &profile->files.items[location->key.file];
	const struct sm_mapping *mapping = &profile->mappings.items[location->mapping];
	uint64_t position = location->key.position;
	if (file->key.kind == SM_FILE_PRENAMED)
		return name_at(&simpleperf->files.items[file->inode], position);
	if (file->key.kind == SM_FILE_ANONYMOUS)
		return name_at(sm_simpleperf_symbol_map(simpleperf, file->pid), position);

	const struct sm_recorded_file *listed =
		sm_simpleperf_file(simpleperf, sm_string_of(profile, file->key.path));
	if (file->key.kind == SM_FILE_JIT_CACHE)
		return name_at(listed, position);
	const char *name =
		listed ? name_at(listed, sm_recorded_address(
						 listed, sm_mapping_address(mapping, position),
						 position - mapping->key.position, mapping->offset))
		       : NULL;
	bool in_kernel = file->key.kind == SM_FILE_KERNEL || file->key.kind == SM_FILE_MODULE;
	if (name || !in_kernel)
		return name;
	return sm_find_recorded_symbol(sm_simpleperf_file(simpleperf, SM_KERNEL_NAME),
				       &origin->kallsyms, position)
		.name;
}

static void free_named(struct named_locations *named)
{
	sm_table_free(&named->table);
}

static struct sm_error *fill_gaps(const struct sm_recorded_names *recorded,
				  struct sm_location_batch *batch)
{
	const struct sm_profile *profile = batch->profile;
	SM_GUARD(free_named) struct named_locations named = { 0 };
	sm_for_each(frame, &batch->names.frames)
		SM_TRY_ALLOC(sm_table_put(&named.table, &frame->place));

	size_t before = batch->names.frames.count;
	for (size_t i = 0; i < batch->count; i++) {
		const struct sm_location *location = &profile->locations.items[batch->locations[i]];
		const struct sm_file *file = &profile->files.items[location->key.file];
		if (!sm_simpleperf_of_file(recorded, file) ||
		    sm_table_find(&named.table, &batch->locations[i]))
			continue;
		const char *name =
			recorded_name(&recorded->origins.items[file->origin], profile, location);
		if (name)
			SM_TRY(sm_names_add(&batch->names, batch->locations[i], name, ""));
	}
	/* The recorder has read the file itself, so it is no loss that we could not. */
	if (batch->names.frames.count > before) {
		batch->names.why_unnamed = SM_UNNAMED_NONE;
		batch->names.warning = NULL;
	}
	return NULL;
}

static bool holds_java(const struct sm_profile *profile, const struct sm_file *file)
{
	return file->key.kind == SM_FILE_DEX || file->key.kind == SM_FILE_JIT_CACHE ||
	       sm_art_code_of(sm_string_of(profile, file->key.path), SM_AS_SIMPLEPERF) ==
		       SM_ART_COMPILED;
}

struct sm_error *sm_restore_java_names(const struct sm_proguard *proguard, struct sm_names *names)
{
	sm_for_each(function, &names->functions) {
		struct sm_text bare = sm_bare_method_name(function->name);
		SM_AUTO_FREE char *original = NULL;
		bool synthesized;
		SM_TRY(sm_proguard_retrace(proguard, bare, &synthesized, &original));
		SM_TRY_ALLOC(function->name = sm_arena_string(
				     &names->arena, original ? sm_text_of(original) : bare));
	}
	return NULL;
}

struct sm_error *sm_name_from_recording(const struct sm_recorded_names *recorded,
					struct sm_location_batch *batch)
{
	const struct sm_profile *profile = batch->profile;
	const struct sm_file *file = sm_file_of_batch(batch);
	if (recorded->origins.count)
		SM_TRY(fill_gaps(recorded, batch));
	/* A report does not say which of its files are Java, and its C++ names have no dots. */
	bool java = holds_java(profile, file) ||
		    (file->key.kind == SM_FILE_PRENAMED && recorded->proguard.names.count);
	return java ? sm_restore_java_names(&recorded->proguard, &batch->names) : NULL;
}
