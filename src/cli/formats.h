/* Choosing among the library's formats. */
#pragma once

#include "cli/request.h"

/* Settles `output` and `write.format` from --to, the ending and the defaults. Gives the status. */
int choose_output(struct request *request);

bool is_binary_format(const struct sm_write_opts *opts);

/* The part of --help that lists them. */
void print_formats(void);
