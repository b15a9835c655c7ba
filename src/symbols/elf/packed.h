/* ELF files on their way into a bundle, and out of one. */
#pragma once

#include "base/bundle.h"
#include "symbols/elf/file.h"

/* `ret` is NULL after the last that meets the need. Only ELF files are packed, so any other fails.
 */
struct sm_error *sm_elf_open_packed(struct sm_bundle *bundle, struct sm_need need, size_t nth,
				    struct sm_elf **ret);

/* Another handle on a file that a search has found, in the bundle or not. `ret` may be NULL. */
struct sm_error *sm_elf_reopen(const struct sm_elf *file, struct sm_elf **ret);

/* Before anything in the file has been changed. */
void sm_elf_pack(const struct sm_elf *file, struct sm_bundle *bundle, struct sm_need need);
