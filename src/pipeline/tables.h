#pragma once

#include "base/print.h"
#include <stackmill/tables.h>

/* Takes in the caller's options. */
struct sm_error *sm_table_opts_init(const struct sm_table_opts *given, struct sm_table_opts *ret);

/* As sm_flush(), to a descriptor. */
struct sm_error *sm_flush_to(struct sm_packer *out, int fd, bool if_full);
