#include "cli/cli.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/tables.h"

#include <unistd.h>

/* clang-format off */
static const char help[] =
	"usage: stackmill info [INPUT...] [OPTION...]\n"
	"\n"
	"Says what a recording holds, what is wrong with it, and the cure.\n"
	INPUT_HELP
	"\n"
	"output:\n"
	"  --records              list the raw records instead\n"
	"  --json, --csv          for programs; CSV only with --records\n"
	"\n" READING_HELP
	"\n"
	"examples:\n"
	"  stackmill info\n"
	"  stackmill info perf.data --records | grep MMAP\n";
/* clang-format on */

struct listing {
	struct sm_callbacks console;
	bool was_warned;
};

static void note_warning(void *context, const char *message)
{
	struct listing *listing = context;
	listing->was_warned = true;
	listing->console.warning(listing->console.context, message);
}

/* A listing warns of nothing but what the recording lacks. It goes to the end in any case. */
static int list_records(const struct request *request, const struct sm_table_opts *opts)
{
	struct listing listing = { console_callbacks(true) };
	struct sm_callbacks callbacks = { sizeof(callbacks), &listing, note_warning };
	TRY(library_error(sm_print_records(request->inputs, STDOUT_FILENO, &callbacks, opts)));
	return request->convert.strict && listing.was_warned
		       ? failure("--strict accepts only whole inputs")
		       : EXIT_DONE;
}

int run_info(int argc, char **argv, struct request *request)
{
	static const struct flag own_flags[] = { { "records", set_switch }, { 0 } };
	struct sm_table_opts opts = { .size = sizeof(opts) };
	bool lists_records = false;
	const struct flag_group groups[] = {
		{ own_flags, &lists_records }, { style_flags, &opts }, READING_FLAGS(request), { 0 }
	};
	TRY(parse_flags(request->command, argc, argv, groups));
	if (request->wants_help)
		return print_help(help);
	TRY((lists_records ? take_one_input : take_inputs)(request, argc - optind, argv + optind));
	settle_table(request, &opts);
	if (lists_records)
		return list_records(request, &opts);
	request->convert.split = request->convert.merge_threads = true;
	return convert_and_print(request, sm_print_info, &opts);
}
