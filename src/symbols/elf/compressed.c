#include "symbols/elf/compressed.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/limits.h"
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

enum {
	XZ_STEP = 256 << 10,
	BEST_RATIO = 1032, /* that deflate can reach; debug information stays far below it */
};

/* Leaves `ret` empty if the data is damaged. */
static struct sm_error *expand_xz(const uint8_t *data, size_t size, struct sm_bytes *ret)
{
	SM_GUARD(lzma_end) lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, SM_LARGEST_SIDE_FILE, 0);
	stream.next_in = data;
	stream.avail_in = size;
	while (status == LZMA_OK && ret->count < SM_LARGEST_SIDE_FILE) {
		SM_TRY_ALLOC(sm_vec_reserve(ret, XZ_STEP));
		stream.next_out = ret->items + ret->count;
		stream.avail_out = XZ_STEP;
		status = lzma_code(&stream, LZMA_FINISH);
		ret->count = stream.total_out;
	}
	SM_TRY_ALLOC(status != LZMA_MEM_ERROR);
	if (status != LZMA_STREAM_END)
		ret->count = 0;
	return NULL;
}

static struct sm_error *open_bytes(const char *name, struct sm_bytes *bytes,
				   enum sm_elf_outcome *outcome, struct sm_elf **ret)
{
	if (bytes->count >= sizeof(Elf64_Ehdr))
		SM_TRY(sm_elf_open_image(name, sm_take(bytes->items), bytes->count, ret));
	*outcome = *ret ? SM_ELF_OPENED : SM_ELF_DAMAGED;
	return NULL;
}

struct sm_error *sm_elf_open_compressed(const char *path, enum sm_elf_outcome *outcome,
					struct sm_elf **ret)
{
	static const char xz_magic[] = "\xfd"
				       "7zXZ";

	SM_TRY(sm_elf_open(path, outcome, ret));
	if (*outcome != SM_ELF_DAMAGED)
		return NULL;
	SM_AUTO_VEC struct sm_bytes bytes = { 0 }, expanded = { 0 };
	SM_TRY(sm_read_file_if_present(path, &bytes));
	if (bytes.count < sizeof(xz_magic) || memcmp(bytes.items, xz_magic, sizeof(xz_magic)) != 0)
		return open_bytes(path, &bytes, outcome, ret);
	SM_TRY(expand_xz(bytes.items, bytes.count, &expanded));
	return open_bytes(path, &expanded, outcome, ret);
}

struct sm_error *sm_elf_open_mini_debug_info(const struct sm_elf *file,
					     enum sm_elf_outcome *outcome, struct sm_elf **ret)
{
	GElf_Shdr header;
	Elf_Scn *section = sm_elf_section(file, ".gnu_debugdata", &header);
	*ret = NULL;
	*outcome = SM_ELF_ABSENT;
	if (!section)
		return NULL;
	SM_AUTO_VEC struct sm_bytes expanded = { 0 };
	Elf_Data *data = elf_rawdata(section, NULL);
	if (data)
		SM_TRY(expand_xz(data->d_buf, data->d_size, &expanded));
	return open_bytes(file->path, &expanded, outcome, ret);
}

bool sm_section_locate(const struct sm_elf *file, Elf_Scn *section, const char *name,
		       struct sm_stored_section *ret)
{
	GElf_Shdr header;
	GElf_Chdr compressed = { 0 };
	Elf_Data *data = elf_rawdata(section, NULL);
	if (!data || !gelf_getshdr(section, &header))
		return false;

	struct sm_cursor cur = { .data = data->d_buf, .len = data->d_size };
	if (header.sh_flags & SHF_COMPRESSED) {
		cur.failed = !gelf_getchdr(section, &compressed);
		sm_cursor_take(&cur, gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT));
	} else if (sm_starts_with(name, ".zdebug")) {
		cur.swap = !SM_HOST_IS_BIG_ENDIAN;
		sm_cursor_take(&cur, strlen("ZLIB"));
		compressed.ch_type = ELFCOMPRESS_ZLIB;
		compressed.ch_size = sm_cursor_u64(&cur);
	}
	ret->compression = compressed.ch_type;
	ret->stored_size = sm_cursor_left(&cur);
	ret->bytes = sm_cursor_take(&cur, ret->stored_size);
	ret->size = ret->compression ? compressed.ch_size : ret->stored_size;
	return !cur.failed && ret->size / BEST_RATIO <= ret->stored_size;
}

static bool inflate_section(const struct sm_stored_section *section, uint8_t *ret)
{
	const uint8_t *in_end = section->bytes + section->stored_size, *out_before;
	const uint8_t *out_end = ret + section->size;
	struct inflate_state state;
	isal_inflate_init(&state);
	state.crc_flag = ISAL_ZLIB;
	state.next_in = (uint8_t *)section->bytes;
	state.next_out = ret;
	do { /* ISA-L counts in 32 bits */
		out_before = state.next_out;
		state.avail_in = (uint32_t)SM_MIN(in_end - state.next_in, INT32_MAX);
		state.avail_out = (uint32_t)SM_MIN(out_end - state.next_out, INT32_MAX);
		if (isal_inflate(&state) != ISAL_DECOMP_OK)
			return false;
	} while (state.block_state != ISAL_BLOCK_FINISH && state.next_out != out_before);
	return state.block_state == ISAL_BLOCK_FINISH && state.next_out == out_end;
}

bool sm_section_expand(const struct sm_stored_section *section, uint8_t *ret)
{
	switch (section->compression) {
	case 0:
		memcpy(ret, section->bytes, section->size);
		return true;
	case ELFCOMPRESS_ZLIB:
		return inflate_section(section, ret);
	case ELFCOMPRESS_ZSTD:
		return ZSTD_decompress(ret, section->size, section->bytes, section->stored_size) ==
		       section->size;
	default:
		return false;
	}
}
