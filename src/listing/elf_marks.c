#include "listing/elf_marks.h"

struct sm_mode_switch {
	uint64_t address;
	char mode; /* as after the $ of a mapping symbol: a, t, x, or d for data */
};

void sm_elf_marks_free(struct sm_elf_marks *marks)
{
	sm_vec_free(&marks->switches);
	sm_vec_free(&marks->slots);
}

/* A stripped file has no mapping symbols, but an odd address still marks a function as Thumb. */
static struct sm_error *add_switches(struct sm_elf_marks *marks, const struct sm_elf *file,
				     uint32_t section_type)
{
	GElf_Shdr header, home;
	Elf_Data *data = elf_getdata(sm_elf_section_of_type(file, section_type, &header), NULL);
	GElf_Sym symbol;
	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
		if (!name || !gelf_getshdr(elf_getscn(file->elf, symbol.st_shndx), &home) ||
		    !(home.sh_flags & SHF_EXECINSTR))
			continue;
		uint64_t address =
			symbol.st_value + (file->header.e_type == ET_REL ? home.sh_addr : 0);
		struct sm_mode_switch found = { address & ~UINT64_C(1), address & 1 ? 't' : 'a' };
		if (name[0] == '$' && name[1] && strchr("adtx", name[1]))
			found = (struct sm_mode_switch){ address, name[1] };
		else if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
			continue;
		SM_TRY_ALLOC(sm_vec_push(&marks->switches, found));
	}
	return NULL;
}

static struct sm_error *add_slots(struct sm_elf_marks *marks, Elf *elf, Elf_Scn *section,
				  const GElf_Shdr *header)
{
	GElf_Shdr symbols_header;
	Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL), *symbol_data = elf_getdata(symbols, NULL);
	GElf_Rela entry;
	GElf_Sym symbol;
	for (int i = 0; gelf_getrela(data, i, &entry); i++) {
		struct sm_elf_slot slot = { entry.r_offset, .target = (uint64_t)entry.r_addend };
		unsigned type = GELF_R_TYPE(entry.r_info);
		if ((type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT) &&
		    gelf_getshdr(symbols, &symbols_header) &&
		    gelf_getsym(symbol_data, (int)GELF_R_SYM(entry.r_info), &symbol))
			slot.symbol = elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
		if (slot.symbol || type == R_X86_64_RELATIVE)
			SM_TRY_ALLOC(sm_vec_push(&marks->slots, slot));
	}
	return NULL;
}

/* Only in the offset table: any other pointer may be set to something else as the program runs. */
static struct sm_error *read_slots(struct sm_elf_marks *marks, const struct sm_elf *file)
{
	GElf_Shdr header, table;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    header.sh_flags & SHF_ALLOC)
			SM_TRY(add_slots(marks, file->elf, section, &header));
	if (!sm_elf_section(file, ".got", &table))
		table = (GElf_Shdr){ 0 };
	size_t kept = 0;
	sm_for_each(slot, &marks->slots)
		if (slot->symbol || slot->address - table.sh_addr < table.sh_size)
			marks->slots.items[kept++] = *slot;
	marks->slots.count = kept;
	return NULL;
}

static int compare_switches(const void *left, const void *right)
{
	const struct sm_mode_switch *a = left, *b = right;
	return a->address != b->address ? SM_COMPARE(a->address, b->address)
					: SM_COMPARE(a->mode, b->mode);
}

static int compare_slots(const void *left, const void *right)
{
	const struct sm_elf_slot *a = left, *b = right;
	return SM_COMPARE(a->address, b->address);
}

struct sm_error *sm_elf_marks_read(const struct sm_elf *code, const struct sm_elf *debug,
				   struct sm_elf_marks *ret)
{
	ret->isa = sm_isa_of_machine(code->header.e_machine);
	if (ret->isa == SM_ISA_X86_64)
		SM_TRY(read_slots(ret, code));
	if (ret->isa == SM_ISA_ARM || ret->isa == SM_ISA_AARCH64) {
		SM_TRY(add_switches(ret, debug, SHT_SYMTAB));
		SM_TRY(add_switches(ret, code, SHT_DYNSYM));
	}
	sm_vec_sort(&ret->switches, compare_switches);
	sm_vec_sort(&ret->slots, compare_slots);
	return NULL;
}

struct sm_stretch sm_elf_marks_stretch(const struct sm_elf_marks *marks, uint64_t address)
{
	size_t before = sm_partition_point(mark, &marks->switches, mark->address <= address);
	const struct sm_mode_switch *last = before ? &marks->switches.items[before - 1] : NULL;
	return (struct sm_stretch){
		.isa = marks->isa == SM_ISA_ARM && last && last->mode == 't' ? SM_ISA_THUMB
									     : marks->isa,
		.is_data = last && last->mode == 'd',
		.end = before < marks->switches.count ? marks->switches.items[before].address
						      : UINT64_MAX,
	};
}

const struct sm_elf_slot *sm_elf_marks_slot(const struct sm_elf_marks *marks, uint64_t address)
{
	size_t at = sm_partition_point(slot, &marks->slots, slot->address < address);
	return at < marks->slots.count && marks->slots.items[at].address == address
		       ? &marks->slots.items[at]
		       : NULL;
}
