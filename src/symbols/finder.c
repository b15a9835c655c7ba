#include "symbols/finder.h"

#include "base/text.h"
#include "symbols/vdso.h"

struct finder {
	struct sm_binary *binary;
	const struct sm_search *search;
	char build_id[2 * SM_BUILD_ID_SIZE + 1]; /* the recorded one, else that of the code found */
};

static bool has_symbols(const struct sm_elf *file)
{
	GElf_Shdr header;
	return sm_elf_section_of_type(file, SHT_SYMTAB, &header);
}

static bool is_complete(const struct finder *finder)
{
	return finder->binary->code && finder->binary->debug;
}

SM_PRINTF(2, 3) static struct sm_error *reject(struct finder *finder, const char *format, ...)
{
	if (finder->binary->rejection)
		return NULL;
	va_list args;
	va_start(args, format);
	finder->binary->rejection = sm_vformat(format, args);
	va_end(args);
	SM_TRY_ALLOC(finder->binary->rejection);
	return NULL;
}

/* Takes over a file that is known to be the right one, and keeps it for what it adds. */
static void keep(struct finder *finder, struct sm_elf *file)
{
	struct sm_binary *binary = finder->binary;
	if (!binary->code && file->has_code) {
		binary->code = file;
		memcpy(finder->build_id, file->build_id, sizeof(finder->build_id));
	}
	if (!binary->debug && has_symbols(file))
		binary->debug = file;
	if (binary->code != file && binary->debug != file)
		sm_elf_close(file);
}

/* Without a build id to go by, the file at the recorded path must be the very one that ran. */
static const char *doubt_about(const struct sm_elf *file, const struct sm_place *place)
{
	/* An overlay file system may put its layer in the upper half of an inode's number. */
	if (place->inode && (uint32_t)place->inode != (uint32_t)file->status.st_ino)
		return "is another file than the one recorded";
	if (place->inode_generation && file->inode_generation &&
	    (uint32_t)place->inode_generation != file->inode_generation)
		return "was replaced";
	if (place->recorded_by && file->status.st_mtime > place->recorded_by)
		return "has changed since the recording";
	return !place->inode && place->foreign ? "was recorded on another system" : NULL;
}

/* Takes over `path`. `place` is NULL for a path that the user or a build id vouches for. */
static struct sm_error *try_path(struct finder *finder, char *path, const struct sm_place *place)
{
	SM_AUTO_FREE char *owned_path = path;
	SM_GUARD(sm_elf_close_at) struct sm_elf *file = NULL;
	enum sm_elf_outcome outcome;
	SM_TRY_ALLOC(owned_path);
	if (is_complete(finder))
		return NULL;
	SM_TRY(sm_elf_open(path, &outcome, &file));
	if (!file)
		return outcome == SM_ELF_DAMAGED
			       ? reject(finder, "%s is damaged, or is not an ELF file", path)
			       : NULL;

	const char *wanted = finder->build_id;
	if (*wanted && !sm_build_ids_equal(wanted, file->build_id))
		return reject(finder, "%s has build id %s, but %s was recorded", path,
			      *file->build_id ? file->build_id : "(none)", wanted);
	if (!*wanted && finder->binary->code)
		return NULL; /* nothing could show that the two belong together */
	const char *doubt =
		place && (!*wanted || finder->binary->contested) ? doubt_about(file, place) : NULL;
	if (doubt)
		return reject(
			finder,
			"%s %s, and no build id can tell whether it is the same program (--symfs / trusts it)",
			path, doubt);
	if (!finder->binary->is_32_bit_vdso || file->header.e_ident[EI_CLASS] == ELFCLASS32)
		keep(finder, sm_take(file));
	return NULL;
}

static int length_without_deleted(const char *path)
{
	static const char mark[] = " (deleted)";
	return (int)(strlen(path) - (sm_ends_with(path, mark) ? strlen(mark) : 0));
}

static struct sm_error *try_symfs(struct finder *finder)
{
	const char *symfs = finder->search->symfs;
	sm_for_each(place, &finder->binary->places) {
		const char *path = place->path, *name = sm_base_name(path);
		SM_TRY(try_path(finder,
				sm_format("%s/%.*s", symfs, length_without_deleted(path),
					  path + (*path == '/')),
				NULL));
		if (*finder->build_id)
			SM_TRY(try_path(
				finder,
				sm_format("%s/%.*s", symfs, length_without_deleted(name), name),
				NULL));
	}
	return NULL;
}

static struct sm_error *try_perf_cache(struct finder *finder)
{
	/* Before perf 4.8 the entry was the file itself. */
	static const char *const entries[] = { "/elf", "/vdso", "/debug", "" };

	for (size_t i = 0; i < SM_COUNT_OF(entries); i++)
		SM_TRY(try_path(
			finder,
			sm_build_id_path(finder->search->perf_cache, finder->build_id, entries[i]),
			NULL));
	return NULL;
}

static struct sm_error *try_recorded_paths(struct finder *finder)
{
	sm_for_each(place, &finder->binary->places)
		if (place->path[0] == '/')
			SM_TRY(try_path(finder,
					strndup(place->path, length_without_deleted(place->path)),
					place));
	return NULL;
}

static struct sm_error *try_own_vdso(struct finder *finder)
{
	const struct sm_binary *binary = finder->binary;
	SM_GUARD(sm_elf_close_at) struct sm_elf *file = NULL;
	SM_TRY(sm_open_own_vdso(&file));
	if (!file || binary->is_32_bit_vdso != (file->header.e_ident[EI_CLASS] == ELFCLASS32))
		return NULL;
	if (*finder->build_id ? sm_build_ids_equal(finder->build_id, file->build_id)
			      : binary->places.items[0].same_kernel)
		keep(finder, sm_take(file));
	return NULL;
}

static struct sm_error *try_debug_folder(struct finder *finder, const char *root)
{
	SM_AUTO_FREE char *folder = sm_format("%s/usr/lib/debug", root);
	SM_TRY_ALLOC(folder);
	return try_path(finder, sm_build_id_path(folder, finder->build_id, ".debug"), NULL);
}

struct sm_error *sm_binary_find(struct sm_binary *binary, const struct sm_search *search)
{
	if (binary->searched)
		return NULL;
	binary->searched = true;
	struct finder finder = { .binary = binary, .search = search };
	memcpy(finder.build_id, binary->build_id, strlen(binary->build_id));

	if (search->symfs)
		SM_TRY(try_symfs(&finder));
	if (search->perf_cache && *finder.build_id && !binary->contested)
		SM_TRY(try_perf_cache(&finder));
	if (binary->is_vdso)
		SM_TRY(try_own_vdso(&finder));
	else
		SM_TRY(try_recorded_paths(&finder));
	if (!*finder.build_id || (binary->contested && !binary->code))
		return NULL;
	if (search->symfs)
		SM_TRY(try_debug_folder(&finder, search->symfs));
	return try_debug_folder(&finder, "");
}
