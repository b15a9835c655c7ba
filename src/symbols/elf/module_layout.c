#include "symbols/elf/module_layout.h"

#include "base/cursor.h"

/* The relocations that store a symbol's address. Others occur only where variables
 * are described. */
static const struct absolute_types {
	uint16_t machine;
	uint32_t four_bytes, eight_bytes;
} absolute_types[] = {
	{ EM_X86_64, R_X86_64_32, R_X86_64_64 },
	{ EM_AARCH64, R_AARCH64_ABS32, R_AARCH64_ABS64 },
	{ EM_386, R_386_32, UINT32_MAX },
	{ EM_ARM, R_ARM_ABS32, UINT32_MAX },
};

/* Nothing can be said of the addresses that follow such a section. */
static bool is_sized_by_loader(const char *name)
{
	return strcmp(name, ".plt") == 0 || strcmp(name, ".stubs") == 0 ||
	       strcmp(name, ".text.ftrace_trampoline") == 0;
}

void sm_module_lay_out(struct sm_elf *file)
{
	uint64_t next = SM_MODULE_BASE;
	bool known = true;
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header))
			return;
		const char *name = sm_elf_section_name(file, &header);
		known &= !is_sized_by_loader(name);
		header.sh_addr = 0;
		/* Code that runs only at loading lies elsewhere, and is freed afterwards. */
		if (!known || sm_starts_with(name, ".init") || !(header.sh_flags & SHF_ALLOC))
			header.sh_flags &= ~(uint64_t)SHF_EXECINSTR;
		if (header.sh_flags & SHF_EXECINSTR) {
			uint64_t alignment = SM_MAX(header.sh_addralign, 1);
			header.sh_addr = (next + alignment - 1) / alignment * alignment;
			next = header.sh_addr + header.sh_size;
		}
		gelf_update_shdr(section, &header);
	}
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *ret)
{
	GElf_Rel entry;
	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, ret);
	if (!gelf_getrel(data, index, &entry))
		return false;
	*ret = (GElf_Rela){ entry.r_offset, entry.r_info, 0 };
	return true;
}

static bool apply(const struct sm_elf *file, const struct absolute_types *types, Elf_Data *entries,
		  Elf_Data *symbols, uint8_t *bytes, size_t size)
{
	bool swap = sm_elf_is_swapped(file), big_endian = swap != SM_HOST_IS_BIG_ENDIAN;
	GElf_Rela entry;
	for (int i = 0; read_relocation(entries, i, &entry); i++) {
		uint32_t type = GELF_R_TYPE(entry.r_info);
		size_t width = type == types->four_bytes ? 4 : type == types->eight_bytes ? 8 : 0;
		GElf_Sym symbol;
		GElf_Shdr home;
		if (entry.r_offset > size || width > size - entry.r_offset ||
		    !gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
			return false;

		uint8_t *at = bytes + entry.r_offset;
		uint64_t value = symbol.st_value + (uint64_t)entry.r_addend;
		if (entries->d_type == ELF_T_REL && width)
			value += sm_load_u32(at, swap);
		if (gelf_getshdr(elf_getscn(file->elf, symbol.st_shndx), &home))
			value += home.sh_addr;
		for (size_t byte = 0; byte < width; byte++)
			at[big_endian ? width - 1 - byte : byte] = (uint8_t)(value >> 8 * byte);
	}
	return true;
}

bool sm_module_relocate(const struct sm_elf *file, Elf_Scn *section, uint8_t *bytes, size_t size)
{
	const struct absolute_types *types = NULL;
	for (size_t i = 0; i < SM_COUNT_OF(absolute_types); i++)
		if (absolute_types[i].machine == file->header.e_machine)
			types = &absolute_types[i];

	GElf_Shdr header;
	for (Elf_Scn *list = NULL; (list = elf_nextscn(file->elf, list));) {
		if (!gelf_getshdr(list, &header) || header.sh_info != elf_ndxscn(section) ||
		    (header.sh_type != SHT_RELA && header.sh_type != SHT_REL))
			continue;
		Elf_Data *entries = elf_getdata(list, NULL);
		Elf_Data *symbols = elf_getdata(elf_getscn(file->elf, header.sh_link), NULL);
		if (!types || !entries || !apply(file, types, entries, symbols, bytes, size))
			return false;
	}
	return true;
}
