#include "symbols/elf/symbols.h"

/* As perf chooses among aliases. */
static uint32_t rank_of(const GElf_Sym *symbol)
{
	unsigned binding = GELF_ST_BIND(symbol->st_info);
	return (symbol->st_size != 0) << 2 | (binding != STB_WEAK) << 1 | (binding == STB_GLOBAL);
}

/* Assemblers mark code and data with $a, $d, $t and $x, and may leave local labels behind. */
static bool is_bookkeeping(const char *name)
{
	return !name[0] || (name[0] == '$' && name[1] && strchr("adtx", name[1])) ||
	       sm_starts_with(name, ".L");
}

struct sm_error *sm_elf_add_symbols(const struct sm_elf *file, uint32_t section_type,
				    struct sm_symbol_table *table)
{
	GElf_Shdr header, home = { 0 };
	Elf_Scn *section = sm_elf_section_of_type(file, section_type, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	size_t home_index = SHN_UNDEF;
	GElf_Sym entry;

	for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
		unsigned type = GELF_ST_TYPE(entry.st_info);
		if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
		    entry.st_shndx == SHN_UNDEF || entry.st_shndx >= SHN_LORESERVE)
			continue;
		/* Stretched to the next export, it would lend its name to functions that were
		 * stripped. */
		if (!entry.st_size && section_type == SHT_DYNSYM)
			continue;
		if (entry.st_shndx != home_index &&
		    !gelf_getshdr(elf_getscn(file->elf, entry.st_shndx), &home))
			home = (GElf_Shdr){ 0 };
		home_index = entry.st_shndx;
		const char *name = elf_strptr(file->elf, header.sh_link, entry.st_name);
		if (!(home.sh_flags & SHF_EXECINSTR) || !name || is_bookkeeping(name))
			continue;

		struct sm_symbol symbol = { .start = entry.st_value,
					    .name = name,
					    .rank = rank_of(&entry),
					    .unsized = !entry.st_size };
		if (file->header.e_type == ET_REL)
			symbol.start += home.sh_addr;
		if (file->header.e_machine == EM_ARM)
			symbol.start &= ~UINT64_C(1); /* the Thumb bit */
		symbol.end =
			symbol.unsized ? home.sh_addr + home.sh_size : symbol.start + entry.st_size;
		if (symbol.end > symbol.start)
			SM_TRY_ALLOC(sm_vec_push(table, symbol));
	}
	return NULL;
}
