#include "symbols/find/candidate.h"

#include "base/text.h"
#include "symbols/elf/apk.h"
#include "symbols/elf/compressed.h"
#include "symbols/elf/packed.h"
#include <isa-l/crc.h>

bool sm_finder_lacks_code(const struct sm_finder *finder)
{
	return finder->binary->role == SM_BINARY_PROGRAM && !finder->binary->code;
}

bool sm_finder_lacks_debug_info(const struct sm_finder *finder)
{
	const struct sm_binary *binary = finder->binary;
	return (binary->role != SM_BINARY_DWZ && !binary->debug) ||
	       (finder->search->symbols == SM_SYMBOLS_LINES && !binary->dwarf);
}

struct sm_error *sm_finder_reject(struct sm_finder *finder, const char *format, ...)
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

static bool has_dwarf(const struct sm_binary *binary, const struct sm_elf *file)
{
	GElf_Shdr header;
	struct sm_elf_supplement supplement;
	if (binary->role == SM_BINARY_DWZ) /* which has no such file of its own */
		return !sm_elf_read_supplement(file, &supplement) || supplement.is_this_file;
	return sm_elf_debug_section(file, ".debug_info", &header);
}

void sm_finder_keep(struct sm_finder *finder, struct sm_elf *file)
{
	struct sm_binary *binary = finder->binary;
	GElf_Shdr header;
	if (!binary->code && file->has_code) {
		binary->code = file;
		memcpy(finder->build_id, file->build_id, sizeof(finder->build_id));
		free(sm_take(binary->rejection));
	}
	if (!binary->debug && sm_elf_section_of_type(file, SHT_SYMTAB, &header))
		binary->debug = file;
	if (!binary->dwarf && finder->search->symbols == SM_SYMBOLS_LINES &&
	    has_dwarf(binary, file))
		binary->dwarf = file;
	if (binary->code != file && binary->debug != file && binary->dwarf != file) {
		sm_elf_close(file);
		return;
	}
	file->bundle = binary->bundle;
	sm_elf_pack(file, binary->bundle, sm_need_of_binary(binary));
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
	return !place->inode && place->other_kernel ? "was recorded on another system" : NULL;
}

static bool has_checksum(const struct sm_elf *file, uint32_t checksum)
{
	size_t size;
	const char *bytes = elf_rawfile(file->elf, &size);
	return bytes && crc32_gzip_refl(0, (const uint8_t *)bytes, size) == checksum;
}

/* Gives, to free, why the file is not the binary's; or NULL. */
static struct sm_error *find_objection(const struct sm_finder *finder, const struct sm_elf *file,
				       struct sm_lead lead, char **ret)
{
	const char *wanted = finder->build_id;
	bool unproven = lead.place && (!*wanted || finder->binary->contested);
	const char *doubt = unproven ? doubt_about(file, lead.place) : NULL;

	if (*wanted && !sm_build_ids_equal(wanted, file->build_id))
		*ret = sm_format("has build id %s, but %s was recorded",
				 *file->build_id ? file->build_id : "(none)", wanted);
	else if (!*wanted && lead.checksum && !has_checksum(file, *lead.checksum))
		*ret = strdup("is from another build: its checksum is not that of the debug link");
	else if (doubt && finder->binary->displaced)
		*ret = sm_format(
			"%s, and the path meant several files while recording; `perf record --buildid-mmap` tells them apart, and --symdir DIR then finds copies of them",
			doubt);
	else if (doubt)
		*ret = sm_format(
			"%s, and no build id can tell whether it is the same program (--symfs %s trusts it)",
			doubt, lead.root && *lead.root ? lead.root : "/");
	else
		return NULL;
	SM_TRY_ALLOC(*ret);
	return NULL;
}

struct sm_error *sm_finder_try(struct sm_finder *finder, char *path, struct sm_lead lead)
{
	const struct sm_binary *binary = finder->binary;
	SM_AUTO_FREE char *owned_path = path, *objection = NULL;
	SM_GUARD(sm_elf_close_at) struct sm_elf *file = NULL;
	enum sm_elf_outcome outcome;
	SM_TRY_ALLOC(owned_path);
	if (sm_finder_is_done(finder) || !sm_search_may_open(finder->search, binary->bundle, path))
		return NULL;
	if (binary->code && !*finder->build_id && !lead.checksum)
		return NULL; /* nothing could show that the two belong together */

	SM_TRY((binary->role == SM_BINARY_MODULE
			? sm_elf_open_compressed
			: sm_elf_open_maybe_in_apk)(path, &outcome, &file));
	if (outcome == SM_ELF_ABSENT ||
	    (file && binary->code && sm_is_same_file(&file->status, &binary->code->status)))
		return NULL;
	if (file)
		SM_TRY(find_objection(finder, file, lead, &objection));
	if (file && !objection) {
		if (!binary->is_32_bit_vdso || file->header.e_ident[EI_CLASS] == ELFCLASS32)
			sm_finder_keep(finder, sm_take(file));
		return NULL;
	}
	/* Once the code is in hand, another version of it is no news. */
	if ((binary->code && !lead.is_debug_file) || lead.is_long_shot)
		return NULL;
	return sm_finder_reject(finder, "%s %s", path,
				file ? objection : "is damaged, or is not an ELF file");
}
