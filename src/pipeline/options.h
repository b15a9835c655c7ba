/* Taking in a caller's structs, which may be older or newer than this library's. */
#pragma once

#include "base/error.h"

/* Fields that `given` lacks become 0. One that `ret` lacks must be 0. `given` may be NULL. */
struct sm_error *sm_copy_options(const char *name, const void *given, size_t size, void *ret);
