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
	INPUT_HELP "\noutput:\n" RANKING_HELP
	"  --callers REGEX        list what calls the functions that match\n"
	"  --callees REGEX        list what they call\n"
	"  --tree                 a tree of calls: from the roots, or from those functions\n"
	"  --min-percent P        leave out smaller totals (default: 0; in a tree without -n, 1)\n"
	"\n" READING_HELP
	"\n"
	"examples:\n"
	"  stackmill top --sort total\n"
	"  stackmill top --no-inline\n"
	"  stackmill top --callers '^malloc$' --tree\n"
	"  stackmill top app.pb.gz --by line --focus parse\n";
/* clang-format on */

static const struct flag own_flags[] = {
	{ "callers", set_text, TABLE(callers), "a regular expression" },
	{ "callees", set_text, TABLE(callees), "a regular expression" },
	{ "tree", set_switch, TABLE(as_tree) },
	{ "min-percent", set_percentage, TABLE(min_percent), "a percentage" },
	{ 0 },
};

/* A tree is cut by value, since a screenful of rows may not reach its first fork. */
static void settle_tree(struct sm_table_opts *opts)
{
	bool is_cut_by_value = opts->as_tree && opts->limit == NO_LIMIT_GIVEN;
	if (is_cut_by_value)
		opts->limit = 0;
	if (opts->min_percent < 0)
		opts->min_percent = is_cut_by_value ? 1 : 0;
}

int run_top(int argc, char **argv, struct request *request)
{
	struct sm_table_opts opts = { sizeof(opts), .limit = NO_LIMIT_GIVEN, .min_percent = -1 };
	const struct flag_group groups[] = { { own_flags, &opts },     { style_flags, &opts },
					     { ranking_flags, &opts }, { value_flags, request },
					     READING_FLAGS(request),   { 0 } };
	TRY(parse_flags(request->command, argc, argv, groups));
	if (request->wants_help)
		return print_help(help);
	TRY(take_inputs(request, argc - optind, argv + optind));
	opts.reading = &request->convert;
	settle_tree(&opts);
	settle_table(request, &opts);
	request->convert.merge_threads = opts.by != SM_BY_THREAD;
	return convert_and_print(request, sm_print_top, &opts);
}
