#include "cli/cli.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/tables.h"

#include <unistd.h>

/* clang-format off */
static const char help[] =
	"usage: stackmill query [INPUT...] SQL [OPTION...]\n"
	"\n"
	"Runs SQLite's SQL on the inputs, or on a database from `stackmill convert -o profile.db`.\n"
	"It has Perfetto's tables, and the views sample, stack and stack_frame.\n"
	INPUT_HELP "\noutput:\n" STYLE_HELP "\n" READING_HELP
	"\n"
	"examples:\n"
	"  stackmill query 'SELECT thread, sum(count) FROM sample GROUP BY 1 ORDER BY 2 DESC'\n"
	"  stackmill query profile.db 'SELECT name, sql FROM sqlite_schema'\n";
/* clang-format on */

int run_query(int argc, char **argv, struct request *request)
{
	struct sm_table_opts opts = { .size = sizeof(opts) };
	const struct flag_group groups[] = { { style_flags, &opts },
					     READING_FLAGS(request),
					     { 0 } };
	TRY(parse_flags(request->command, argc, argv, groups));
	if (request->wants_help)
		return print_help(help);
	if (argc == optind || (argc - optind == 1 && access(argv[optind], F_OK) == 0))
		return usage_error(request->command,
				   "the SQL is missing; it comes after the input");
	TRY(take_inputs(request, argc - optind - 1, argv + optind));

	/* A bar would be drawn into the rows. */
	struct sm_callbacks callbacks = console_callbacks(request->quiet || isatty(STDOUT_FILENO));
	uint64_t skipped;
	request->convert.callbacks = &callbacks;
	TRY(library_error(sm_query(request->inputs, request->input_count, &request->convert,
				   argv[argc - 1], STDOUT_FILENO, &opts, &skipped)));
	return status_after_skipping(skipped);
}
