/* Where the program's cache is, and how large it may grow, as the environment has it. */
#pragma once

#include "cli/flags.h"
#include <stackmill/stackmill.h>

void choose_cache(struct sm_convert_opts *opts);

/* For --no-cache. Its field is `cache_dir`. */
bool set_no_cache(void *field, char *value);
