/* Writing a profile to where it was asked for. These return the exit status. */
#pragma once

#include "cli/formats.h"
#include "cli/inputs.h"

/* Refuses an output that cannot work or is one of the inputs, before any time is spent. */
int check_output(const struct request *request, bool is_binary);

/* NULL for standard output. */
const char *output_path(const struct request *request);

int write_output(const struct request *request, const struct sm_profile *profile);

/* Converts the inputs, writes the output and prints the summary. */
int convert_and_write(struct request *request);

/* Writes one part of a split profile. A NULL `path` means that memory ran out. */
int write_part_to(const struct request *request, const struct sm_profile *profile, size_t index,
		  const char *path);

/* Makes a name from a recording safe as part of a file's name. */
void make_file_name(const char *text, char *ret, size_t size);
