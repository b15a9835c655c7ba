/* What a reading command was asked to do, from its flags. */
#pragma once

#include <stackmill/stackmill.h>

struct request {
	const char *command;
	struct sm_input *inputs;
	size_t input_count;
	const char *output, *format; /* NULL if not given */
	bool quiet, wants_help;
	struct sm_convert_opts convert;
	struct sm_write_opts write;
};

/* Returns the exit status. Free `ret` whatever that is. */
int parse_request(int argc, char **argv, struct request *ret);
void free_request(struct request *request);

/* "-" is standard input. */
struct sm_input input_from_path(const char *path);

/* Says what is wrong after getopt_long() has returned '?' or ':'. */
int bad_flag(const char *command, int result, char **argv);
