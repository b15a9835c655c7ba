#pragma once

#include "symbols/names/names.h"

/* Names locations that all lie in one jitdump. */
struct sm_error *sm_name_from_jitdump(bool with_lines, struct sm_names *names);
