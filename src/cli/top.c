#include "cli/cli.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/tables.h"

#include <unistd.h>

/* clang-format off */
static const char help[] =
	"usage: stackmill top [INPUT...] [OPTION...]\n"
	"\n"
	"Lists the hottest functions: their own value, and their total with all that they call.\n"
	INPUT_HELP "\noutput:\n" RANKING_HELP "\n" READING_HELP
	"\n"
	"examples:\n"
	"  stackmill top --sort total\n"
	"  stackmill top app.pb.gz --by line --focus parse\n";
/* clang-format on */

int run_top(int argc, char **argv, struct request *request)
{
	struct sm_table_opts opts = { sizeof(opts), .limit = NO_LIMIT_GIVEN };
	const struct flag_group groups[] = { { style_flags, &opts },
					     { ranking_flags, &opts },
					     { value_flags, request },
					     READING_FLAGS(request),
					     { 0 } };
	TRY(parse_flags(request->command, argc, argv, groups));
	if (request->wants_help)
		return print_help(help);
	TRY(take_inputs(request, argc - optind, argv + optind));
	settle_table(request, &opts);
	request->convert.merge_threads = opts.by != SM_BY_THREAD;
	return convert_and_print(request, sm_print_top, &opts);
}
