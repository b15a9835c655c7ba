#include "symbols/elf/vdso.h"

#include <link.h>
#include <sys/auxv.h>

struct sm_error *sm_open_own_vdso(struct sm_elf **ret)
{
	*ret = NULL;
	const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
	if (!header)
		return NULL;
	/* The whole file is mapped, and ends with its section headers. */
	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	void *image = malloc(size);
	SM_TRY_ALLOC(image);
	return sm_elf_open_image("[vdso]", memcpy(image, header, size), size, ret);
}
