#include "symbols/dwarf/file.h"

#include "base/file.h"
#include "base/text.h"
#include "symbols/dwarf/image.h"
#include "symbols/dwarf/memory.h"
#include <dwarf.h>
#include <unistd.h>

void sm_dwarf_close(struct sm_dwarf *dwarf)
{
	if (!dwarf)
		return;
	dwarf_end(dwarf->handle);
	sm_elf_close(dwarf->image);
	if (dwarf->fd >= 0)
		close(dwarf->fd);
	free(dwarf->folder);
	free(dwarf);
}

/* libdw learns from a descriptor in which folder to look for .dwo files. */
static int reopen(const struct sm_elf *file)
{
	struct stat status;
	int fd = sm_open_regular(file->path, &status);
	if (fd < 0 || sm_is_same_file(&status, &file->status))
		return fd;
	close(fd);
	return -1;
}

static void find_code(const struct sm_elf *file, struct sm_dwarf *dwarf)
{
	GElf_Shdr header;
	dwarf->code_start = UINT64_MAX;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
			continue;
		dwarf->code_start = SM_MIN(dwarf->code_start, header.sh_addr);
		dwarf->code_end = SM_MAX(dwarf->code_end, header.sh_addr + header.sh_size);
	}
}

static struct sm_cursor find_line_programs(const struct sm_elf *file)
{
	GElf_Shdr header;
	Elf_Data *data = elf_rawdata(sm_elf_section(file, ".debug_line", &header), NULL);
	return (struct sm_cursor){ .data = data ? data->d_buf : NULL,
				   .len = data ? data->d_size : 0,
				   .swap = sm_elf_is_swapped(file) };
}

struct sm_error *sm_dwarf_open(const struct sm_elf *file, struct sm_dwarf **ret)
{
	*ret = NULL;
	SM_GUARD(sm_dwarf_close_at) struct sm_dwarf *dwarf = calloc(1, sizeof(*dwarf));
	SM_TRY_ALLOC(dwarf);
	dwarf->fd = sm_dwarf_needs_image(file) ? -1 : reopen(file);
	SM_TRY_ALLOC(dwarf->folder = sm_elf_folder(file));
	if (dwarf->fd >= 0)
		dwarf->handle = dwarf_begin(dwarf->fd, DWARF_C_READ);
	else
		SM_TRY(sm_dwarf_image(file, &dwarf->image));
	if (dwarf->image)
		dwarf->handle = dwarf_begin_elf(dwarf->image->elf, DWARF_C_READ, NULL);
	if (!dwarf->handle)
		return NULL;

	sm_dwarf_catch_no_memory(dwarf->handle);
	find_code(file, dwarf);
	dwarf->line_programs = find_line_programs(dwarf->image ? dwarf->image : file);
	*ret = sm_take(dwarf);
	return NULL;
}

const char *sm_dwarf_string(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	return dwarf_formstring(dwarf_attr(die, attribute, &found));
}

uint64_t sm_dwarf_number(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word value;
	return dwarf_formudata(dwarf_attr(die, attribute, &found), &value) ? 0 : value;
}

const char *sm_dwarf_dwo_name(Dwarf_Die *unit)
{
	const char *name = sm_dwarf_string(unit, DW_AT_dwo_name);
	return name ? name : sm_dwarf_string(unit, DW_AT_GNU_dwo_name);
}

/* Takes over `path`. */
static struct sm_error *check_harmless(char *path, bool *harmless)
{
	SM_AUTO_FREE char *owned_path = path;
	struct stat status;
	SM_TRY_ALLOC(owned_path);
	*harmless &= stat(path, &status) != 0 || S_ISREG(status.st_mode);
	return NULL;
}

struct sm_error *sm_dwarf_split_unit(const struct sm_dwarf *dwarf, Dwarf_Die *skeleton, bool *found,
				     Dwarf_Die *ret)
{
	const char *name = sm_dwarf_dwo_name(skeleton);
	const char *built_in = sm_dwarf_string(skeleton, DW_AT_comp_dir);

	/* libdw opens these paths whatever they are, and would wait for ever on a FIFO. */
	bool harmless = true;
	SM_TRY(check_harmless(sm_path_from(dwarf->folder, name), &harmless));
	if (built_in) {
		SM_AUTO_FREE char *folder = sm_path_from(dwarf->folder, built_in);
		SM_TRY_ALLOC(folder);
		SM_TRY(check_harmless(sm_path_from(folder, name), &harmless));
	}
	*found = harmless &&
		 dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, ret, NULL, NULL, NULL) == 0 &&
		 ret->addr;
	if (*found)
		sm_dwarf_catch_no_memory(dwarf_cu_getdwarf(ret->cu));
	return NULL;
}
