/* The MD5 sums of source files that DWARF 5 line tables may hold. clang writes them; gcc does not.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"
#include "symbols/elf/file.h"

/* All zeros is an empty one. */
struct sm_checksums {
	SM_VEC_FIELDS(struct sm_checksum);
	struct sm_arena arena;
};

enum sm_checksum_verdict { SM_CHECKSUM_NONE, SM_CHECKSUM_EQUAL, SM_CHECKSUM_DIFFERENT };

/* Adds those of an ELF file. What is damaged or of an unknown form is passed over. */
struct sm_error *sm_checksums_read(struct sm_checksums *checksums, const struct sm_elf *dwarf);
void sm_checksums_free(struct sm_checksums *checksums);

/* `path` is the one that was compiled. */
enum sm_checksum_verdict sm_checksums_judge(const struct sm_checksums *checksums, const char *path,
					    const struct sm_bytes *text);
