/* The ELF file of a recorded kernel or module, and how its addresses relate to the
 * recorded ones. */
#pragma once

#include "symbols/elf/symbol_table.h"
#include "symbols/find/binary.h"

/* One recorded kernel. */
struct sm_boot {
	const struct sm_origin *origin;
	const struct sm_mapping *image;
	const char *anchor; /* the name of the symbol whose address was recorded */
	uint64_t anchor_address;
	const char *build_id;
	bool is_unmoved; /* take it to lie where it was linked, though nothing shows that */
};

/* That of a mapping of the kernel's image or of a module. */
struct sm_boot sm_boot_of(const struct sm_profile *profile, uint32_t mapping);

/* How a bundle knows the list that names the image, or a module. */
struct sm_need sm_need_of_kallsyms(const struct sm_profile *profile, uint32_t mapping);

/* Only searches for the files. Free `ret` whether or not this succeeds. */
struct sm_error *sm_kernel_binary_find(const struct sm_search *search,
				       const struct sm_profile *profile, const struct sm_boot *boot,
				       uint32_t mapping, struct sm_binary *ret);

/* All zeros is one that was not found. */
struct sm_kernel_elf {
	struct sm_binary binary;
	struct sm_symbol_table symbols; /* empty unless the file can be used */
	SM_VEC(uint64_t) labels;	/* sorted. kallsyms lists those within a function too */
	uint64_t shift;			/* to add to a recorded address */
};

struct sm_error *sm_kernel_elf_find(const struct sm_search *search,
				    const struct sm_profile *profile, const struct sm_boot *boot,
				    uint32_t mapping, struct sm_kernel_elf *ret);
void sm_kernel_elf_free(struct sm_kernel_elf *elf);
bool sm_kernel_elf_has_symbol_at(const struct sm_kernel_elf *elf, uint64_t address);
