/*
 * What an ELF file says about its code, beyond names: where Arm code, Thumb code and data take
 * turns, and which function each slot of its offset table will hold.
 */
#pragma once

#include "listing/image.h"

struct sm_elf_slot {
	uint64_t address;
	const char *symbol; /* of a function that the loader looks for, or NULL */
	uint64_t target;    /* of one in this file */
};

struct sm_elf_marks {
	enum sm_isa isa;
	SM_VEC(struct sm_mode_switch) switches;
	SM_VEC(struct sm_elf_slot) slots;
};

/* `debug` may be NULL. `ret` starts as zeros; free it whether or not this succeeds. */
struct sm_error *sm_elf_marks_read(const struct sm_elf *code, const struct sm_elf *debug,
				   struct sm_elf_marks *ret);
void sm_elf_marks_free(struct sm_elf_marks *marks);

struct sm_stretch sm_elf_marks_stretch(const struct sm_elf_marks *marks, uint64_t address);
/* Or NULL. */
const struct sm_elf_slot *sm_elf_marks_slot(const struct sm_elf_marks *marks, uint64_t address);
