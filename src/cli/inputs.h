/* From a command's operands to its inputs. These return the exit status. */
#pragma once

#include "cli/request.h"

/* An operand is a path, a folder of inputs, "@LIST" or "-". With none, the input is perf.data. */
int take_inputs(struct request *request, int count, char **operands);

/* For a command that reads one recording: the operand is taken as it is. */
int take_one_input(struct request *request, int count, char **operands);

/* "-" is standard input. */
struct sm_input input_from_path(const char *path);

void free_inputs(struct request *request);
