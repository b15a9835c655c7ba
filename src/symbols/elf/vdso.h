#pragma once

#include "symbols/elf/file.h"

/* The vDSO that the running kernel gave this process. `ret` is NULL if there is none. */
struct sm_error *sm_open_own_vdso(struct sm_elf **ret);
