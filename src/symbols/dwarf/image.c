#include "symbols/dwarf/image.h"

#include "symbols/elf/compressed.h"
#include "symbols/elf/module_layout.h"

static const char *const wanted[] = {
	".debug_info",	      ".debug_types", ".debug_abbrev", ".debug_str",	".debug_line_str",
	".debug_str_offsets", ".debug_addr",  ".debug_line",   ".debug_ranges", ".debug_rnglists",
};

enum {
	NAME_SIZE = 24,
	NAMES_INDEX = 1,
	FRAMES_INDEX = 2,
	FIRST_INDEX = 3,
	SECTION_COUNT = FIRST_INDEX + SM_COUNT_OF(wanted),
};

/* How the image begins. Its class need not be the file's: each unit states its address size. */
struct head {
	Elf64_Ehdr file;
	Elf64_Shdr sections[SECTION_COUNT];
	char names[SECTION_COUNT][NAME_SIZE];
	uint64_t no_frames;
};

struct part {
	Elf_Scn *section; /* NULL if the file has none */
	struct sm_stored_section stored;
};

bool sm_dwarf_needs_image(const struct sm_elf *file)
{
	GElf_Shdr header;
	for (size_t i = 0; i < SM_COUNT_OF(wanted); i++) {
		if (sm_elf_debug_section(file, wanted[i], &header) &&
		    (header.sh_flags & SHF_COMPRESSED ||
		     strcmp(sm_elf_section_name(file, &header), wanted[i]) != 0))
			return true;
	}
	return file->image || file->header.e_type == ET_REL ||
	       !sm_elf_section(file, ".debug_info", &header);
}

static bool plan(const struct sm_elf *file, struct head *head, struct part *parts, size_t *size)
{
	*size = sizeof(*head);
	for (size_t i = 0; i < SM_COUNT_OF(wanted); i++) {
		GElf_Shdr header;
		struct part *part = &parts[i];
		size_t index = FIRST_INDEX + i;
		if (!(part->section = sm_elf_debug_section(file, wanted[i], &header)))
			continue;
		if (!sm_section_locate(file, part->section, sm_elf_section_name(file, &header),
				       &part->stored))
			return false;
		memcpy(head->names[index], wanted[i], strlen(wanted[i]));
		head->sections[index] = (Elf64_Shdr){ .sh_name = index * NAME_SIZE,
						      .sh_type = SHT_PROGBITS,
						      .sh_offset = *size,
						      .sh_size = part->stored.size };
		if (__builtin_add_overflow(*size, part->stored.size, size))
			return false;
	}
	return true;
}

/* A dwz file may hold strings alone, which libdw refuses unless it sees some other section. */
static void add_empty_frames(struct head *head)
{
	static const char name[] = ".debug_frame";
	memcpy(head->names[FRAMES_INDEX], name, sizeof(name));
	head->sections[FRAMES_INDEX] =
		(Elf64_Shdr){ .sh_name = (Elf64_Word)FRAMES_INDEX * NAME_SIZE,
			      .sh_type = SHT_PROGBITS,
			      .sh_offset = offsetof(struct head, no_frames),
			      .sh_size = sizeof(head->no_frames) };
}

static void to_file_order(const struct sm_elf *file, Elf_Type type, void *items, size_t size)
{
	Elf_Data data = { .d_buf = items, .d_type = type, .d_version = EV_CURRENT, .d_size = size };
	elf64_xlatetof(&data, &data, file->header.e_ident[EI_DATA]);
}

static void finish_head(const struct sm_elf *file, struct head *head)
{
	head->file = (Elf64_Ehdr){ .e_type = ET_DYN,
				   .e_machine = file->header.e_machine,
				   .e_version = EV_CURRENT,
				   .e_shoff = offsetof(struct head, sections),
				   .e_ehsize = sizeof(Elf64_Ehdr),
				   .e_shentsize = sizeof(Elf64_Shdr),
				   .e_shnum = SECTION_COUNT,
				   .e_shstrndx = NAMES_INDEX };
	memcpy(head->file.e_ident, file->header.e_ident, EI_NIDENT);
	head->file.e_ident[EI_CLASS] = ELFCLASS64;
	head->sections[NAMES_INDEX] = (Elf64_Shdr){ .sh_type = SHT_STRTAB,
						    .sh_offset = offsetof(struct head, names),
						    .sh_size = sizeof(head->names) };
	to_file_order(file, ELF_T_EHDR, &head->file, sizeof(head->file));
	to_file_order(file, ELF_T_SHDR, head->sections, sizeof(head->sections));
}

struct sm_error *sm_dwarf_image(const struct sm_elf *file, struct sm_elf **ret)
{
	struct head head = { 0 };
	struct part parts[SM_COUNT_OF(wanted)];
	size_t size;
	*ret = NULL;
	if (!plan(file, &head, parts, &size))
		return NULL;
	/* The size is the file's claim, so a refusal is held against the file, not the run. */
	SM_AUTO_FREE uint8_t *image = malloc(size);
	if (!image)
		return NULL;

	for (size_t i = 0; i < SM_COUNT_OF(wanted); i++) {
		const struct part *part = &parts[i];
		uint8_t *bytes = image + head.sections[FIRST_INDEX + i].sh_offset;
		if (!part->section || !part->stored.size)
			continue;
		if (!sm_section_expand(&part->stored, bytes))
			return NULL;
		if (file->header.e_type == ET_REL &&
		    !sm_module_relocate(file, part->section, bytes, part->stored.size))
			return NULL;
	}
	add_empty_frames(&head);
	finish_head(file, &head);
	memcpy(image, &head, sizeof(head));
	return sm_elf_open_image(file->path, sm_take(image), size, ret);
}
