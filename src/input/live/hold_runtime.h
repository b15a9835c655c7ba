/* Holding the places where a runtime names its code. These need the lock of `held`. */
#pragma once

#include "symbols/find/held.h"

/* Its /tmp, for a process that has mapped anonymous code. */
struct sm_error *sm_hold_temporary_folder(struct sm_held_files *held, uint32_t pid);

/* Takes `fd` over. */
struct sm_error *sm_hold_jitdump(struct sm_held_files *held, uint32_t pid, int fd);
