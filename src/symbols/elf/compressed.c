#include "symbols/elf/compressed.h"

#include "base/file.h"
#include "base/limits.h"
#include <lzma.h>

enum { XZ_STEP = 256 << 10 };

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
