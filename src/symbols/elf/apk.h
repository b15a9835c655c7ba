/* Android loads libraries straight from an APK, and simpleperf calls them
 * "app.apk!/lib/ABI/libx.so". */
#pragma once

#include "symbols/elf/file.h"

#define SM_APK_SEPARATOR "!/"

/* As sm_elf_open(), but the path may also lead into a zip file. */
struct sm_error *sm_elf_open_maybe_in_apk(const char *path, enum sm_elf_outcome *outcome,
					  struct sm_elf **ret);
