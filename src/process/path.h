/* What the name of a mapping says about it. */
#pragma once

#include "profile/code.h"

#define SM_KERNEL_NAME "[kernel.kallsyms]"

/* Remapping gives each JIT function a mapping of its own, "[jit:NAME]". Its file is "[jit]". */
#define SM_JIT_FUNCTION_PREFIX "[jit:"
#define SM_JIT_NAME "[jit]"

/* Without the " (deleted)" that the kernel adds once the path no longer leads to the file. */
struct sm_text sm_path_before_deletion(const char *path);

enum sm_file_kind sm_kind_of_path(const char *path, bool in_kernel);

/* Plain anonymous memory, as opposed to a heap, a stack or shared memory. */
bool sm_path_is_anonymous(const char *path);

/* Memory that a program may have copied its own code to, to have it on huge pages. */
bool sm_path_may_be_huge_text(const char *path);

/* Whether it could be a program, rather than a library or no file at all. */
bool sm_path_may_be_main(const char *path);
