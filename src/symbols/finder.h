/* Looking for a binary's files, in the order that docs/symbols.md gives. */
#pragma once

#include "symbols/binary.h"

/* Sets the binary's `code`, `debug` and `rejection`, unless that was done before. */
struct sm_error *sm_binary_find(struct sm_binary *binary, const struct sm_search *search);
