#include "unwind/code.h"

struct sm_code sm_code_at(const struct sm_elf *file, uint64_t address)
{
	size_t size;
	const uint8_t *image = file ? (const uint8_t *)elf_rawfile(file->elf, &size) : NULL;
	struct sm_code code = { .address = address };
	GElf_Phdr segment;
	for (int i = 0; image && !code.after && gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || segment.p_offset > size)
			continue;
		uint64_t length = SM_MIN(segment.p_filesz, size - segment.p_offset);
		uint64_t offset = address - segment.p_vaddr;
		/* The end counts, since a call that never returns may come last. */
		if (offset <= length)
			code = (struct sm_code){ address, image + segment.p_offset + offset, offset,
						 length - offset };
	}
	return code;
}
