#include "symbols/go/module.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* The words of a module. A slice takes three: its address, its length and its capacity. */
enum {
	HEADER,
	NAMES,
	UNIT_FILES = NAMES + 3,
	FILES = UNIT_FILES + 3,
	SERIES = FILES + 3,
	FUNCTIONS = SERIES + 3,
	INDEX = FUNCTIONS + 3,
	END_OF_CODE = INDEX + 5,
	TEXT,
	EARLIEST_INLINE_TREES = 38,
	MODULE_WORDS = 48,
};

enum {
	MOST_CANDIDATES = 256, /* each may cost a pass over the relocations */
	TREES_TO_TRY = 16,
};

static struct sm_cursor contents(const struct sm_elf *file, const GElf_Phdr *segment)
{
	struct sm_cursor image = { .swap = sm_elf_is_swapped(file) };
	image.data = (const uint8_t *)elf_rawfile(file->elf, &image.len);
	sm_cursor_take(&image, segment->p_offset);
	const uint8_t *data = sm_cursor_take(&image, segment->p_filesz);
	return (struct sm_cursor){ data, .len = data ? segment->p_filesz : 0, image.swap };
}

/* At most `size` bytes, and none past the end of their segment. */
static struct sm_cursor bytes_at(const struct sm_elf *file, uint64_t address, uint64_t size)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		struct sm_cursor all = contents(file, &segment);
		uint64_t offset = address - segment.p_vaddr;
		if (segment.p_type == PT_LOAD && offset < all.len)
			return (struct sm_cursor){ all.data + offset,
						   .len = SM_MIN(size, all.len - offset),
						   all.swap };
	}
	return (struct sm_cursor){ 0 };
}

static size_t word_size_of(const struct sm_elf *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
}

static uint64_t word(const uint8_t *module, size_t index, size_t word_size, bool swap)
{
	const uint8_t *at = module + index * word_size;
	return word_size == 8 ? sm_load_u64(at, swap) : sm_load_u32(at, swap);
}

/* Six slices that are full, the last two of which start at the index of functions. */
static bool has_shape(const uint8_t *module, size_t word_size, bool swap)
{
	for (size_t slice = NAMES; slice <= INDEX; slice += 3) {
		uint64_t length = word(module, slice + 1, word_size, swap);
		if (!length || length != word(module, slice + 2, word_size, swap))
			return false;
	}
	return word(module, INDEX, word_size, swap) == word(module, FUNCTIONS, word_size, swap) &&
	       word(module, INDEX + 1, word_size, swap) <
		       word(module, FUNCTIONS + 1, word_size, swap);
}

/* lld leaves the pointers of position-independent code as zeros, for the loader to fill in. */
static void relocate(const struct sm_elf *file, uint64_t address, uint64_t *words)
{
	GElf_Shdr header;
	GElf_Rela entry;
	Elf_Data *entries = elf_getdata(sm_elf_section(file, ".rela.dyn", &header), NULL);
	for (int i = 0; entries && gelf_getrela(entries, i, &entry); i++) {
		uint64_t index = (entry.r_offset - address) / word_size_of(file);
		if (index < MODULE_WORDS && !GELF_R_SYM(entry.r_info))
			words[index] = (uint64_t)entry.r_addend;
	}
}

/* Zeros would pass for calls of the first name, so some call must be of another. */
static bool inline_trees_make_sense(const struct sm_go_table *table)
{
	bool any_named = false;
	for (uint32_t i = 0, tried = 0; i < table->function_count && tried < TREES_TO_TRY; i++) {
		struct sm_go_function function;
		struct sm_go_inlined_call call;
		if (!sm_go_function_numbered(table, i, &function) ||
		    function.inline_tree == SM_GO_NO_TREE)
			continue;
		if (!sm_go_inlined_call(table, &function, 0, &call))
			return false;
		any_named |= call.name != (const char *)table->names.data;
		tried++;
	}
	return any_named;
}

/* Releases add words before the one that points at them, and do not change the magic for it. */
static void find_inline_trees(const struct sm_elf *file, const uint64_t *words,
			      struct sm_go_table *table)
{
	for (size_t i = EARLIEST_INLINE_TREES; i < MODULE_WORDS; i++) {
		table->inline_trees = bytes_at(file, words[i], UINT64_MAX);
		if (inline_trees_make_sense(table))
			return;
	}
	table->inline_trees = (struct sm_cursor){ 0 };
}

static bool read_module(const struct sm_elf *file, const uint64_t *words, struct sm_go_table *ret)
{
	struct sm_cursor header = bytes_at(file, words[HEADER], 8);
	uint32_t magic = sm_cursor_u32(&header);
	const uint8_t *sizes = sm_cursor_take(&header, 4); /* padding, an instruction's, a word's */
	if (!sizes || (magic != MAGIC_1_18 && magic != MAGIC_1_20) ||
	    sizes[3] != word_size_of(file))
		return false;
	struct sm_go_table table = {
		.names = bytes_at(file, words[NAMES], words[NAMES + 1]),
		.unit_files = bytes_at(file, words[UNIT_FILES], words[UNIT_FILES + 1] * 4),
		.files = bytes_at(file, words[FILES], words[FILES + 1]),
		.series = bytes_at(file, words[SERIES], words[SERIES + 1]),
		.functions = bytes_at(file, words[FUNCTIONS], words[FUNCTIONS + 1]),
		.text = words[TEXT],
		.function_count = (uint32_t)words[INDEX + 1] - 1,
		.instruction_size = sizes[2],
		.has_start_lines = magic == MAGIC_1_20,
	};
	/* Where a linker has put stubs amid the code, as on ARM, entries are no longer addresses.
	 */
	struct sm_go_function last;
	if (!sm_go_function_numbered(&table, table.function_count - 1, &last) ||
	    last.entry + last.size != words[END_OF_CODE])
		return false;
	find_inline_trees(file, words, &table);
	*ret = table;
	return true;
}

static bool search_segment(const struct sm_elf *file, const GElf_Phdr *segment,
			   struct sm_go_table *ret)
{
	struct sm_cursor data = contents(file, segment);
	size_t size = word_size_of(file), candidates = 0;
	if (!data.data)
		return false;
	for (size_t at = -segment->p_vaddr % size;
	     at + MODULE_WORDS * size <= data.len && candidates < MOST_CANDIDATES; at += size) {
		if (!has_shape(data.data + at, size, data.swap))
			continue;
		uint64_t words[MODULE_WORDS];
		for (size_t i = 0; i < MODULE_WORDS; i++)
			words[i] = word(data.data + at, i, size, data.swap);
		if (!words[HEADER])
			relocate(file, segment->p_vaddr + at, words);
		if (read_module(file, words, ret))
			return true;
		candidates++;
	}
	return false;
}

/* Spares other programs the search. llvm-strip garbles the names of Go's sections. */
static bool may_be_go(const struct sm_elf *file)
{
	static const char build_info[] = "\xff Go buildinf:";
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_WRITE))
			continue;
		struct sm_cursor start = bytes_at(file, header.sh_addr, strlen(build_info));
		if (start.len == strlen(build_info) &&
		    memcmp(start.data, build_info, start.len) == 0)
			return true;
	}
	return !file->header.e_shnum;
}

void sm_go_find_table(const struct sm_elf *file, struct sm_go_table *ret)
{
	GElf_Phdr segment;
	*ret = (struct sm_go_table){ 0 };
	if (!file || !may_be_go(file))
		return;
	/* Backwards, since constants with pointers come before the data and are far larger. */
	for (int i = file->header.e_phnum; i--;)
		if (gelf_getphdr(file->elf, i, &segment) && segment.p_type == PT_LOAD &&
		    segment.p_flags & PF_W && search_segment(file, &segment, ret))
			return;
}
