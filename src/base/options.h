/* Taking in a caller's structs, which may be older or newer than this library's. */
#pragma once

#include "base/error.h"

/* Fields that `given` lacks become 0. One that `ret` lacks must be 0. `given` may be NULL. */
struct sm_error *sm_copy_options(const char *name, const void *given, size_t size, void *ret);

/* For a struct that the library fills in, and whose size the caller has set. It may be NULL. */
struct sm_error *sm_check_result(const char *name, const void *ret);
void sm_give_result(const void *result, size_t size, void *ret);
