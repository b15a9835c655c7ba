/* The output formats: their names, their endings, and what each needs from a conversion. */
#pragma once

#include "cli/request.h"

/* Settles `output` and `write.format` from --to, the ending and the defaults. Gives the status. */
int choose_output(struct request *request);

bool is_binary_format(const struct sm_write_opts *opts);
const char *ending_of_format(enum sm_format format);

/* Asks for no more detail than the format can hold. */
void prepare_for_format(enum sm_format format, struct sm_convert_opts *opts);
