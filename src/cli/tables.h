/* What the commands that print tables share. */
#pragma once

#include "cli/request.h"
#include <sys/ioctl.h>

/* clang-format off */
#define STYLE_HELP "  --json, --csv          for programs, in place of a table\n"
#define RANKING_HELP \
	"  --by function|file|line|binary|thread|address\n" \
	"                         what a row is (default: function)\n" \
	"  --sort self|total      (default: self)\n" \
	"  -n, --limit N          rows, or 0 for all (default: a screenful; all in JSON and CSV)\n" \
	STYLE_HELP VALUE_HELP

/* clang-format on */

#define NO_LIMIT_GIVEN UINT32_MAX
#define TABLE(field) offsetof(struct sm_table_opts, field)

/* Both have a struct sm_table_opts as their target. */
extern const struct flag style_flags[], ranking_flags[];

bool set_json(void *field, char *value); /* enum sm_style */

/* That of standard output; all zeros if it is no terminal. */
struct winsize terminal_size(void);

/* Takes over the request's choice of value, and fits a table to the terminal, if there is one. */
void settle_table(const struct request *request, struct sm_table_opts *opts);

typedef struct sm_error *table_printer(const struct sm_profile *profile, int fd,
				       const struct sm_table_opts *opts);

/* Returns the exit status. */
int convert_and_print(const struct request *request, table_printer *print,
		      const struct sm_table_opts *opts);
