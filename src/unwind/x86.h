/* What x86-64 and i386 share. */
#pragma once

#include "unwind/arch.h"

bool sm_x86_follows_call(const struct sm_code *code, bool thumb, int32_t *callee);

/* Whether the return address is on top: at `push %bp`, `endbr` or `ret`. */
bool sm_x86_is_at_edge(const struct sm_code *code);
