#pragma once

#include "base/error.h"
#include <stackmill/tables.h>

/* Takes in the caller's options. */
struct sm_error *sm_table_opts_init(const struct sm_table_opts *given, struct sm_table_opts *ret);
