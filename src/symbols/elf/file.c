#include "symbols/elf/file.h"

#include "base/file.h"
#include "base/text.h"
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <linux/fs.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

static void choose_elf_version(void)
{
	elf_version(EV_CURRENT);
}

static struct sm_elf *new_file(const char *path)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, choose_elf_version);

	struct sm_elf *file = calloc(1, sizeof(*file));
	if (file && !(file->path = strdup(path)))
		free(sm_take(file));
	return file;
}

void sm_elf_close(struct sm_elf *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	if (file->mapping_size)
		munmap(file->image, file->mapping_size);
	else
		free(file->image);
	free(file->path);
	free(file);
}

bool sm_elf_read_supplement(const struct sm_elf *file, struct sm_elf_supplement *ret)
{
	GElf_Shdr header;
	Elf_Scn *standard = sm_elf_section(file, ".debug_sup", &header);
	Elf_Scn *section = standard ? standard : sm_elf_section(file, ".gnu_debugaltlink", &header);
	Elf_Data *data = elf_rawdata(section, NULL);
	*ret = (struct sm_elf_supplement){ 0 };
	if (!data || !data->d_buf)
		return section;
	struct sm_cursor cur = { .data = data->d_buf, .len = data->d_size };
	if (standard) {
		const uint8_t *version_and_role = sm_cursor_take(&cur, 3);
		ret->is_this_file = version_and_role && version_and_role[2];
	}
	ret->path = sm_cursor_string(&cur);
	sm_cursor_take(&cur, standard ? 1 : 0); /* the id's length */
	size_t size = SM_MIN(sm_cursor_left(&cur), (size_t)SM_BUILD_ID_SIZE);
	if (!cur.failed)
		sm_to_hex(sm_cursor_take(&cur, size), size, ret->id);
	return section;
}

/* Returns whether the file is usable. */
static bool describe(struct sm_elf *file)
{
	size_t sections;
	if (!file->elf || elf_kind(file->elf) != ELF_K_ELF ||
	    !gelf_getehdr(file->elf, &file->header) || elf_getshdrnum(file->elf, &sections))
		return false;
	if (file->header.e_shoff && !sections)
		return false; /* cut short: the sections' headers come last */

	const void *id;
	ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
	if (size > 0)
		sm_to_hex(id, SM_MIN((size_t)size, (size_t)SM_BUILD_ID_SIZE), file->build_id);
	struct sm_elf_supplement supplement;
	if (size <= 0 && sm_elf_read_supplement(file, &supplement) && supplement.is_this_file)
		memcpy(file->build_id, supplement.id, sizeof(file->build_id));

	file->has_code = !sections;
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
		    header.sh_size)
			file->has_code |= header.sh_type != SHT_NOBITS;
	return true;
}

struct sm_error *sm_elf_open(const char *path, enum sm_elf_outcome *outcome, struct sm_elf **ret)
{
	*ret = NULL;
	*outcome = SM_ELF_ABSENT;
	SM_GUARD(sm_elf_close_at) struct sm_elf *file = new_file(path);
	SM_TRY_ALLOC(file);
	int fd = sm_open_regular(path, &file->status);
	if (fd < 0)
		return NULL;

	long generation = 0; /* declared as a long, though file systems write an int */
	if (ioctl(fd, FS_IOC_GETVERSION, &generation) == 0)
		memcpy(&file->inode_generation, &generation, sizeof(file->inode_generation));
	errno = 0; /* only it tells libelf's lack of memory from damage */
	/* Mapped: little of a large file is read, and no descriptor has to stay open. */
	file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	file->is_mapped = !errno;
	bool usable = file->elf && elf_cntl(file->elf, ELF_C_FDREAD) == 0 && describe(file);
	close(fd);
	SM_TRY_ALLOC(usable || errno != ENOMEM);
	*outcome = usable ? SM_ELF_OPENED : SM_ELF_DAMAGED;
	if (usable)
		*ret = sm_take(file);
	return NULL;
}

struct sm_error *sm_elf_open_image(const char *name, void *image, size_t size, struct sm_elf **ret)
{
	SM_GUARD(sm_elf_close_at) struct sm_elf *file = new_file(name);
	if (!file) {
		free(image);
		return sm_error_no_memory();
	}
	file->image = image;
	file->elf = elf_memory(image, size);
	*ret = describe(file) ? sm_take(file) : NULL;
	return NULL;
}

struct sm_error *sm_elf_open_mapping(const char *name, void *mapping, size_t size,
				     struct sm_elf **ret)
{
	SM_GUARD(sm_elf_close_at) struct sm_elf *file = new_file(name);
	if (!file) {
		munmap(mapping, size);
		return sm_error_no_memory();
	}
	file->image = mapping;
	file->mapping_size = size;
	errno = 0;
	file->elf = elf_memory(mapping, size);
	*ret = describe(file) ? sm_take(file) : NULL;
	SM_TRY_ALLOC(*ret || errno != ENOMEM);
	return NULL;
}

bool sm_build_ids_equal(const char *a, const char *b)
{
	size_t common = SM_MIN(strlen(a), strlen(b));
	const char *rest = a[common] ? a + common : b + common;
	return common && strncmp(a, b, common) == 0 && !rest[strspn(rest, "0")];
}

void sm_build_id_from_notes(const uint8_t *notes, size_t size, char *ret)
{
	struct sm_cursor cur = { .data = notes, .len = size };
	while (sm_cursor_left(&cur) && !cur.failed) {
		uint64_t name_size = sm_cursor_u32(&cur), id_size = sm_cursor_u32(&cur);
		uint32_t type = sm_cursor_u32(&cur);
		struct sm_text name = sm_cursor_text(&cur, (name_size + 3) / 4 * 4);
		const uint8_t *id = sm_cursor_take(&cur, (id_size + 3) / 4 * 4);
		if (id && type == NT_GNU_BUILD_ID && name.length == 3 &&
		    !memcmp(name.chars, "GNU", 3)) {
			sm_to_hex(id, SM_MIN(id_size, (uint64_t)SM_BUILD_ID_SIZE), ret);
			return;
		}
	}
}

char *sm_elf_folder(const struct sm_elf *file)
{
	SM_AUTO_FREE char *resolved =
		sm_is_sealed(file->bundle) ? NULL : realpath(file->path, NULL);
	const char *path = resolved ? resolved : file->path, *slash = strrchr(path, '/');
	return slash ? strndup(path, (size_t)(slash - path)) : strdup(".");
}

char *sm_path_from(const char *folder, const char *path)
{
	return *path == '/' ? strdup(path) : sm_format("%s/%s", folder, path);
}

const char *sm_elf_section_name(const struct sm_elf *file, const GElf_Shdr *header)
{
	size_t names;
	const char *name = elf_getshdrstrndx(file->elf, &names)
				   ? NULL
				   : elf_strptr(file->elf, names, header->sh_name);
	return name ? name : "";
}

Elf_Scn *sm_elf_section(const struct sm_elf *file, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    strcmp(sm_elf_section_name(file, header), name) == 0)
			return section;
	return NULL;
}

Elf_Scn *sm_elf_debug_section(const struct sm_elf *file, const char *name, GElf_Shdr *header)
{
	char old_name[32];
	snprintf(old_name, sizeof(old_name), ".z%s", name + 1);
	Elf_Scn *section = sm_elf_section(file, name, header);
	return section ? section : sm_elf_section(file, old_name, header);
}

Elf_Scn *sm_elf_section_of_type(const struct sm_elf *file, uint32_t type, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return section;
	return NULL;
}

/* A file of debug information has lost its offsets, but a mapping of a whole segment fits one. */
static bool fits_segment(const GElf_Phdr *segment, uint64_t length, uint64_t *start)
{
	for (uint64_t page = 4 << 10; page <= 64 << 10; page *= 4) {
		*start = segment->p_vaddr / page * page;
		if ((segment->p_vaddr + segment->p_memsz + page - 1) / page * page - *start ==
		    length)
			return true;
	}
	return false;
}

bool sm_elf_address(const struct sm_elf *file, const struct sm_mapping_key *mapping,
		    uint64_t position, uint64_t *ret)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		if (file->has_code && position - segment.p_offset < segment.p_filesz) {
			*ret = segment.p_vaddr + (position - segment.p_offset);
			return true;
		}
		if (!file->has_code && fits_segment(&segment, mapping->length, ret)) {
			*ret += position - mapping->position;
			return true;
		}
	}
	return false;
}
