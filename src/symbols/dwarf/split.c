#include "symbols/dwarf/split.h"

#include "base/text.h"
#include "symbols/dwarf/package.h"
#include "symbols/dwarf/stamp.h"
#include "symbols/elf/packed.h"

/* Takes over `path`, which is NULL if memory ran out. */
static struct sm_error *add_path(struct sm_paths *paths, struct sm_arena *arena, char *path)
{
	SM_AUTO_FREE char *owned_path = path;
	SM_TRY_ALLOC(owned_path);
	sm_for_each(known, paths)
		if (strcmp(*known, path) == 0)
			return NULL;
	const char *copy = sm_arena_string(arena, sm_text_of(path));
	SM_TRY_ALLOC(copy && sm_vec_push(paths, copy));
	return NULL;
}

static struct sm_error *list_neighbours(struct sm_split_files *files,
					const struct sm_binary *binary)
{
	struct sm_paths *paths = &files->neighbours;
	const char *debug = binary->dwarf->path, *symfs = files->search->symfs;
	SM_AUTO_FREE char *folder = sm_elf_folder(binary->dwarf);
	SM_TRY_ALLOC(folder);
	SM_TRY(add_path(paths, &files->arena, sm_path_from(folder, sm_base_name(debug))));
	if (sm_ends_with(debug, ".debug"))
		SM_TRY(add_path(paths, &files->arena,
				strndup(debug, strlen(debug) - strlen(".debug"))));
	if (binary->code)
		SM_TRY(add_path(paths, &files->arena, strdup(binary->code->path)));
	if (!binary->places.count)
		return NULL;
	const char *recorded = binary->places.items[0].path;
	if (symfs) {
		SM_TRY(add_path(paths, &files->arena, sm_format("%s/%s", symfs, recorded)));
		SM_TRY(add_path(paths, &files->arena,
				sm_format("%s/%s", symfs, sm_base_name(recorded))));
	}
	return add_path(paths, &files->arena, strdup(recorded));
}

/* `ret` is NULL if it is absent, damaged or out of reach. */
static struct sm_error *open_path(const struct sm_split_files *files, const char *path,
				  struct sm_elf **ret)
{
	enum sm_elf_outcome outcome;
	*ret = NULL;
	return sm_search_may_open(files->search, files->bundle, path)
		       ? sm_elf_open(path, &outcome, ret)
		       : NULL;
}

/* Takes over `file`, which may be NULL. */
static struct sm_error *add_package(struct sm_split_files *files, struct sm_need need,
				    struct sm_elf *file)
{
	SM_GUARD(sm_elf_close_at) struct sm_elf *elf = file;
	if (!elf)
		return NULL;
	sm_for_each(known, &files->packages)
		if (sm_is_same_file(&known->elf->status, &elf->status))
			return NULL;
	SM_TRY_ALLOC(sm_vec_reserve(&files->packages, 1));
	sm_elf_pack(elf, files->bundle, need);
	struct sm_dwarf dwarf = sm_dwarf_locate(elf, SM_DWARF_SPLIT);
	files->packages.items[files->packages.count++] = (struct sm_package){ sm_take(elf), dwarf };
	return NULL;
}

struct sm_error *sm_split_files_find(const struct sm_binary *binary, const struct sm_search *search,
				     struct sm_split_files *ret)
{
	struct sm_need need = sm_need_of_binary(binary);
	struct sm_elf *file;
	need.kind = SM_NEED_PACKAGES;
	*ret = (struct sm_split_files){ search, binary->bundle };
	do {
		SM_TRY(sm_elf_open_packed(ret->bundle, need, ret->packages.count, &file));
		SM_TRY(add_package(ret, need, file));
	} while (file);

	SM_TRY(list_neighbours(ret, binary));
	sm_for_each(neighbour, &ret->neighbours) {
		SM_AUTO_FREE char *beside = sm_format("%s.dwp", *neighbour);
		SM_AUTO_VEC struct sm_paths paths = { 0 };
		SM_TRY_ALLOC(beside && sm_vec_push(&paths, beside));
		if (search->symdirs)
			SM_TRY(sm_symdirs_find_split(search->symdirs, sm_base_name(beside),
						     &paths));
		sm_for_each(path, &paths) {
			SM_TRY(open_path(ret, *path, &file));
			SM_TRY(add_package(ret, need, file));
		}
	}
	return NULL;
}

void sm_split_files_free(struct sm_split_files *files)
{
	sm_for_each(package, &files->packages) {
		sm_dwarf_unload(&package->dwarf);
		sm_elf_close(package->elf);
	}
	sm_vec_free(&files->packages);
	sm_vec_free(&files->neighbours);
	sm_arena_free(&files->arena);
}

struct candidates {
	struct sm_paths paths; /* the likeliest first */
	struct sm_arena arena;
};

static void free_candidates(struct candidates *candidates)
{
	sm_vec_free(&candidates->paths);
	sm_arena_free(&candidates->arena);
}

/* `path` as seen from the folder of the file `neighbour`. */
static char *path_beside(const char *neighbour, const char *path)
{
	int folder_length = *path == '/' ? 0 : (int)(sm_base_name(neighbour) - neighbour);
	return sm_format("%.*s%s", folder_length, neighbour, path);
}

static struct sm_error *list_candidates(const struct sm_split_files *files, struct sm_dwo_name name,
					struct candidates *ret)
{
	const struct sm_search *search = files->search;
	SM_AUTO_FREE char *written =
		sm_path_from(name.compiled_in ? name.compiled_in : ".", name.path);
	SM_TRY_ALLOC(written);
	const char *const spellings[] = { written, name.path, sm_base_name(name.path) };
	for (size_t i = 0; i < SM_COUNT_OF(spellings); i++) {
		sm_for_each(neighbour, &files->neighbours)
			SM_TRY(add_path(&ret->paths, &ret->arena,
					path_beside(*neighbour, spellings[i])));
		if (search->symfs)
			SM_TRY(add_path(&ret->paths, &ret->arena,
					sm_format("%s/%s", search->symfs, spellings[i])));
	}
	return search->symdirs ? sm_symdirs_find_split(search->symdirs, sm_base_name(name.path),
						       &ret->paths)
			       : NULL;
}

static uint64_t stamp_of(const struct sm_split_files *files, const struct candidates *candidates)
{
	uint64_t stamp = 0;
	struct stat status;
	sm_for_each(path, &candidates->paths)
		if (!sm_is_sealed(files->bundle) && stat(*path, &status) == 0)
			stamp = sm_stamp_add(stamp, &status);
	return stamp | 1;
}

struct sm_error *sm_split_files_stamp(const struct sm_split_files *files, struct sm_dwo_name name,
				      uint64_t *ret)
{
	SM_GUARD(free_candidates) struct candidates candidates = { 0 };
	SM_TRY(list_candidates(files, name, &candidates));
	*ret = stamp_of(files, &candidates);
	return NULL;
}

/* Looks among the units of `split->file`, and closes that if the skeleton's is not there. */
static struct sm_error *choose_unit(struct sm_split_unit *split, const struct sm_unit *skeleton,
				    struct sm_abbreviation_store *store)
{
	sm_for_each(offset, &split->file.unit_offsets) {
		struct sm_cursor cur = sm_dwarf_at(split->file.sections[SM_DEBUG_INFO], *offset);
		SM_TRY(sm_unit_open(&split->file, sm_next_unit(&cur, false), skeleton, store,
				    &split->unit));
		split->is_found =
			!split->unit.is_damaged && split->unit.header.id == skeleton->header.id;
		if (split->is_found)
			return NULL;
	}
	sm_abbreviation_store_free(store); /* it goes by addresses, which the next file may get */
	sm_split_unit_close(split);
	return NULL;
}

/* The same for the .dwo file in `split->elf`, which may be NULL. */
static struct sm_error *try_dwo(struct sm_split_unit *split, const struct sm_unit *skeleton,
				struct sm_abbreviation_store *store)
{
	if (!split->elf)
		return NULL;
	split->file = sm_dwarf_locate(split->elf, SM_DWARF_SPLIT);
	SM_TRY(sm_dwarf_load(&split->file, 1));
	return choose_unit(split, skeleton, store);
}

struct sm_error *sm_split_unit_open(const struct sm_split_files *files,
				    const struct sm_unit *skeleton, struct sm_dwo_name name,
				    struct sm_abbreviation_store *store, struct sm_split_unit *ret)
{
	*ret = (struct sm_split_unit){ 0 };
	sm_for_each(package, &files->packages) {
		if (!sm_package_find(&package->dwarf, skeleton->header.id, &ret->file))
			continue;
		SM_TRY(sm_dwarf_list_units(&ret->file));
		SM_TRY(choose_unit(ret, skeleton, store));
		if (ret->is_found)
			return NULL;
	}

	SM_GUARD(free_candidates) struct candidates candidates = { 0 };
	SM_TRY(list_candidates(files, name, &candidates));
	ret->stamp = stamp_of(files, &candidates);
	struct sm_need need = { SM_NEED_DWO, .number = skeleton->header.id };
	SM_TRY(sm_elf_open_packed(files->bundle, need, 0, &ret->elf));
	SM_TRY(try_dwo(ret, skeleton, store));
	for (size_t i = 0; i < candidates.paths.count && !ret->is_found; i++) {
		SM_TRY(open_path(files, candidates.paths.items[i], &ret->elf));
		SM_TRY(try_dwo(ret, skeleton, store));
	}
	if (ret->is_found)
		sm_elf_pack(ret->elf, files->bundle, need);
	return NULL;
}

void sm_split_unit_close(struct sm_split_unit *split)
{
	sm_dwarf_unload(&split->file);
	sm_elf_close(sm_take(split->elf));
	split->is_found = false;
}
