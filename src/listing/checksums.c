#include "listing/checksums.h"

#include "base/limits.h"
#include "base/wire.h"
#include "symbols/elf/packed.h"
#include <dwarf.h>
#include <limits.h>
#include <md5.h>

struct sm_checksum {
	const char *path;
	uint8_t md5[MD5_DIGEST_LENGTH];
};

/* A folder or a file of a line table's header. */
struct entry {
	const char *name;
	uint64_t folder;
	const uint8_t *md5;
};

struct entries {
	SM_VEC_FIELDS(struct entry);
};

struct reader {
	struct sm_cursor header, strings;
	bool is_64_bit;
};

void sm_checksums_free(struct sm_checksums *checksums)
{
	sm_vec_free(checksums);
	sm_arena_free(&checksums->arena);
}

/* Empty if it cannot be read. */
static struct sm_cursor open_section(const struct sm_elf *file, const char *name)
{
	GElf_Shdr header;
	GElf_Chdr compression;
	Elf_Scn *section = sm_elf_section(file, name, &header);
	if (section && header.sh_flags & SHF_COMPRESSED &&
	    (!gelf_getchdr(section, &compression) || compression.ch_size > SM_LARGEST_SIDE_FILE ||
	     elf_compress(section, 0, 0) < 0))
		section = NULL;
	const Elf_Data *data = elf_getdata(section, NULL);
	return data && data->d_buf
		       ? (struct sm_cursor){ data->d_buf, 0, data->d_size, sm_elf_is_swapped(file) }
		       : (struct sm_cursor){ 0 };
}

static uint64_t read_offset(struct sm_cursor *cur, bool is_64_bit)
{
	return is_64_bit ? sm_cursor_u64(cur) : sm_cursor_u32(cur);
}

static uint8_t read_byte(struct sm_cursor *cur)
{
	const uint8_t *byte = sm_cursor_take(cur, 1);
	return byte ? *byte : 0;
}

/* These are the forms that LLVM and the GNU assembler write. */
static void read_field(struct reader *reader, uint64_t content, uint64_t form, struct entry *entry)
{
	struct sm_cursor *cur = &reader->header, strings = reader->strings;
	struct entry value = { 0 };
	if (form == DW_FORM_string) {
		value.name = sm_cursor_string(cur);
	} else if (form == DW_FORM_line_strp) {
		sm_cursor_take(&strings, read_offset(cur, reader->is_64_bit));
		value.name = sm_cursor_string(&strings);
	} else if (form == DW_FORM_udata) {
		value.folder = sm_cursor_varint(cur);
	} else if (form == DW_FORM_data16) {
		value.md5 = sm_cursor_take(cur, MD5_DIGEST_LENGTH);
	} else {
		cur->failed = true;
	}
	entry->name = content == DW_LNCT_path ? value.name : entry->name;
	entry->folder = content == DW_LNCT_directory_index ? value.folder : entry->folder;
	entry->md5 = content == DW_LNCT_MD5 ? value.md5 : entry->md5;
}

static struct sm_error *read_entries(struct reader *reader, struct entries *ret)
{
	struct sm_cursor *cur = &reader->header;
	unsigned field_count = read_byte(cur);
	const struct sm_cursor first_field = *cur;
	for (unsigned i = 0; i < 2 * field_count; i++)
		sm_cursor_varint(cur);
	for (uint64_t left = sm_cursor_varint(cur); left && !cur->failed; left--) {
		struct sm_cursor fields = first_field;
		struct entry entry = { 0 };
		for (unsigned i = 0; i < field_count; i++) {
			uint64_t content = sm_cursor_varint(&fields);
			read_field(reader, content, sm_cursor_varint(&fields), &entry);
		}
		cur->failed |= !entry.name || strnlen(entry.name, PATH_MAX) == PATH_MAX;
		SM_TRY_ALLOC(cur->failed || sm_vec_push(ret, entry));
	}
	return NULL;
}

static struct sm_error *add_checksum(struct sm_checksums *checksums, const struct entries *folders,
				     const struct entry *file)
{
	static const uint8_t unknown[MD5_DIGEST_LENGTH];

	if (!file->md5 || file->folder >= folders->count ||
	    memcmp(file->md5, unknown, sizeof(unknown)) == 0)
		return NULL;
	/* The first folder is the one of the compilation, and the others may be relative to it. */
	const char *own = folders->items[file->folder].name;
	SM_AUTO_FREE char *folder =
		file->folder ? sm_path_from(folders->items[0].name, own) : strdup(own);
	SM_AUTO_FREE char *path = folder ? sm_path_from(folder, file->name) : NULL;
	struct sm_checksum checksum = { path ? sm_arena_string(&checksums->arena, sm_text_of(path))
					     : NULL };
	memcpy(checksum.md5, file->md5, sizeof(checksum.md5));
	SM_TRY_ALLOC(checksum.path && sm_vec_push(checksums, checksum));
	return NULL;
}

static struct sm_error *read_header(struct sm_checksums *checksums, struct reader *reader)
{
	struct sm_cursor *cur = &reader->header;
	SM_AUTO_VEC struct entries folders = { 0 }, files = { 0 };
	if (sm_cursor_u16(cur) != 5)
		return NULL;
	sm_cursor_take(cur, 2);		     /* the sizes of addresses and segments */
	read_offset(cur, reader->is_64_bit); /* the header's length */
	sm_cursor_take(cur, 5);		     /* how its program is encoded */
	sm_cursor_take(cur, (uint8_t)(read_byte(cur) - 1));
	SM_TRY(read_entries(reader, &folders));
	SM_TRY(read_entries(reader, &files));
	sm_for_each(file, &files)
		SM_TRY(add_checksum(checksums, &folders, file));
	return NULL;
}

struct sm_error *sm_checksums_read(struct sm_checksums *checksums, const struct sm_elf *dwarf)
{
	/* A handle of its own, since libelf expands a section in place. */
	SM_GUARD(sm_elf_close_at) struct sm_elf *file = NULL;
	SM_TRY(sm_elf_reopen(dwarf, &file));
	if (!file || file->header.e_type == ET_REL)
		return NULL;
	struct reader reader = { .strings = open_section(file, ".debug_line_str") };
	if (!reader.strings.len)
		return NULL;
	for (struct sm_cursor units = open_section(file, ".debug_line"); sm_cursor_left(&units);) {
		uint64_t length = sm_cursor_u32(&units);
		reader.is_64_bit = length == UINT32_MAX;
		length = reader.is_64_bit ? sm_cursor_u64(&units) : length;
		reader.header =
			(struct sm_cursor){ sm_cursor_take(&units, length), 0, length, units.swap };
		if (units.failed)
			break;
		SM_TRY(read_header(checksums, &reader));
	}
	return NULL;
}

enum sm_checksum_verdict sm_checksums_judge(const struct sm_checksums *checksums, const char *path,
					    const struct sm_bytes *text)
{
	enum sm_checksum_verdict verdict = SM_CHECKSUM_NONE;
	uint8_t md5[MD5_DIGEST_LENGTH];
	MD5_CTX context;
	MD5Init(&context);
	MD5Update(&context, text->items, checksums->count ? text->count : 0);
	MD5Final(md5, &context);
	sm_for_each(checksum, checksums) {
		if (strcmp(checksum->path, path) != 0)
			continue;
		if (memcmp(checksum->md5, md5, sizeof(md5)) == 0)
			return SM_CHECKSUM_EQUAL;
		verdict = SM_CHECKSUM_DIFFERENT;
	}
	return verdict;
}
