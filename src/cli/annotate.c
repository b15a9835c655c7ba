#include "cli/annotate.h"

#include "cli/cli.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/tables.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ANNOTATE(field) offsetof(struct sm_annotate_opts, field)

enum { HOTTEST_FEW = 3, MOST_MATCHES = 20 };

/* clang-format off */
static const char help[] =
	"usage: stackmill annotate [INPUT...] [OPTION...]\n"
	"\n"
	"Shows the source lines or the instructions of the hottest functions, with their values.\n"
	INPUT_HELP
	"\n"
	"output:\n"
	"  -f, --function REGEX   the functions that match, inlined ones too\n"
	"  --asm                  instructions, between their source lines\n"
	"  --full                 also the lines, inlined calls and instructions of little value\n"
	"  -n, --limit N          functions, or 0 for all (default: 3; with --function, 20)\n"
	"  --json                 for programs, in place of text\n"
	VALUE_HELP
	"\n"
	"sources:\n" SOURCE_HELP
	"\n" READING_HELP
	"\n"
	"examples:\n"
	"  stackmill annotate\n"
	"  stackmill annotate --function '^parse_' --asm\n"
	"  stackmill annotate app.pb.gz --source-map /build/app=$HOME/src/app\n";
/* clang-format on */

static bool set_map(void *field, char *value)
{
	return strchr(value, '=') && set_word(field, value);
}

const struct flag source_flags[] = {
	{ "source-dir", set_word, offsetof(struct sm_source_opts, folders), "a folder" },
	{ "source-map", set_map, offsetof(struct sm_source_opts, maps), "FROM=TO" },
	{ 0 },
};

void free_source_flags(struct sm_source_opts *sources)
{
	free((void *)sources->folders);
	free((void *)sources->maps);
}

static const struct flag own_flags[] = {
	{ "function", set_text, ANNOTATE(function), "a regular expression", 'f' },
	{ "asm", set_switch, ANNOTATE(instructions) },
	{ "full", set_switch, ANNOTATE(full) },
	{ "limit", set_number, ANNOTATE(limit), "a number of functions", 'n' },
	{ "json", set_json, ANNOTATE(style) },
	{ 0 },
};

static bool wants_color(void)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
	return isatty(STDOUT_FILENO) && !(refusal && *refusal) && terminal &&
	       strcmp(terminal, "dumb") != 0;
}

static int annotate(int argc, char **argv, struct request *request, struct sm_source_opts *sources)
{
	struct sm_annotate_opts opts = { sizeof(opts), .limit = NO_LIMIT_GIVEN,
					 .sources = sources };
	const struct flag_group groups[] = { { own_flags, &opts },
					     { source_flags, sources },
					     { value_flags, request },
					     READING_FLAGS(request),
					     { 0 } };
	TRY(parse_flags(request->command, argc, argv, groups));
	if (request->wants_help)
		return print_help(help);
	TRY(take_inputs(request, argc - optind, argv + optind));
	if (opts.limit == NO_LIMIT_GIVEN)
		opts.limit = opts.function ? MOST_MATCHES : HOTTEST_FEW;
	opts.event = request->write.event;
	opts.weight = request->write.weight;
	opts.width = terminal_size().ws_col;
	opts.color = wants_color();
	request->convert.merge_threads = true;
	request->convert.branches = opts.instructions;

	struct sm_profile *profile;
	TRY(convert_request(request, &profile));
	int status = library_error(sm_print_annotation(profile, STDOUT_FILENO, &opts));
	status = status == EXIT_DONE ? status_after(profile) : status;
	sm_profile_free(profile);
	return status;
}

int run_annotate(int argc, char **argv, struct request *request)
{
	struct sm_source_opts sources = { sizeof(sources), &request->convert };
	int status = annotate(argc, argv, request, &sources);
	free_source_flags(&sources);
	return status;
}
