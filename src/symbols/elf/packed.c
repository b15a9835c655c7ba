#include "symbols/elf/packed.h"

#include <sys/mman.h>

static struct sm_error *map_source(const struct sm_source *source, struct sm_elf **ret)
{
	if (source->size >= sizeof(Elf64_Ehdr)) {
		/* Private, since libelf changes an image in place. */
		void *mapping =
			mmap(NULL, source->size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_NORESERVE, source->fd, (off_t)source->fd_start);
		SM_TRY_ALLOC(mapping != MAP_FAILED);
		SM_TRY(sm_elf_open_mapping(source->name, mapping, source->size, ret));
	}
	if (!*ret)
		return sm_error_bad_data(
			source->name, SM_NO_OFFSET,
			"the archive's copy of this file is damaged, or is not an ELF file");
	(*ret)->status.st_mtime = source->modified;
	return NULL;
}

struct sm_error *sm_elf_open_packed(struct sm_bundle *bundle, struct sm_need need, size_t nth,
				    struct sm_elf **ret)
{
	SM_GUARD(sm_source_close_at) struct sm_source *source = NULL;
	*ret = NULL;
	SM_TRY(sm_bundle_open(bundle, need, nth, &source));
	return source ? map_source(source, ret) : NULL;
}

struct sm_error *sm_elf_reopen(const struct sm_elf *file, struct sm_elf **ret)
{
	SM_GUARD(sm_source_close_at) struct sm_source *source = NULL;
	enum sm_elf_outcome outcome;
	*ret = NULL;
	if (!file->mapping_size)
		return file->image ? NULL : sm_elf_open(file->path, &outcome, ret);
	SM_TRY(sm_bundle_reopen(file->bundle, file->path, &source));
	return source ? map_source(source, ret) : NULL;
}

void sm_elf_pack(const struct sm_elf *file, struct sm_bundle *bundle, struct sm_need need)
{
	if (!sm_is_gathering(bundle))
		return;
	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);
	sm_bundle_keep(bundle, need,
		       &(struct sm_source){ file->path, .seekable = true, .size = size,
					    .modified = file->status.st_mtime,
					    .memory = (const uint8_t *)bytes });
}
