#include "cli/cli.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/tables.h"

#include <unistd.h>

/* clang-format off */
static const char help[] =
	"usage: stackmill diff BEFORE AFTER [-o OUT] [OPTION...]\n"
	"\n"
	"Lists the largest changes. Functions are matched by name, so two builds compare.\n"
	"Percentages are of BEFORE's total. Either side may be a folder or @LIST.\n"
	"\n"
	"output:\n"
	"  -o, --output OUT       also draw a red and blue flame graph: .html or .svg\n"
	"  --normalize            scale BEFORE to AFTER's total, to compare shares\n"
	"  --fail-above PERCENT   exit with 1 if the whole, or any row's own value, grew by more\n"
	RANKING_HELP "\n" READING_HELP
	"\n"
	"examples:\n"
	"  stackmill diff old.data new.data -o changes.html\n"
	"  stackmill diff main.pb.gz branch.pb.gz --normalize --fail-above 2\n";
/* clang-format on */

/* Both sides are checked before either is read. */
static int convert_sides(struct request *request, char **operands, struct sm_profile **sides)
{
	TRY(take_inputs(request, 1, operands));
	struct request before = *request;
	TRY(take_inputs(request, 1, operands + 1));
	if (request->output)
		TRY(check_output(request, false));
	struct request after = *request;
	before.inputs = request->inputs;
	after.inputs += before.input_count;
	after.input_count -= before.input_count;
	TRY(convert_request(&before, &sides[0]));
	return convert_request(&after, &sides[1]);
}

static int compare(struct request *request, struct sm_profile **sides,
		   const struct sm_table_opts *opts, double most_growth)
{
	double growth;
	request->write.baseline = sides[0];
	request->write.normalize = opts->normalize;
	if (request->output)
		TRY(write_output(request, sides[1]));
	TRY(library_error(sm_print_diff(sides[0], sides[1], STDOUT_FILENO, opts, &growth)));
	if (most_growth >= 0 && growth > most_growth)
		return failure(
			"the largest growth is %.2f%% of the earlier total, which is above %g%%",
			growth, most_growth);
	TRY(status_after(sides[0]));
	return status_after(sides[1]);
}

int run_diff(int argc, char **argv, struct request *request)
{
	static const struct flag scale_flags[] = { { "normalize", set_switch, TABLE(normalize) },
						   { 0 } };
	static const struct flag gate_flags[] = {
		{ "fail-above", set_percentage, 0, "a percentage" }, { 0 }
	};
	struct sm_table_opts opts = { sizeof(opts), .limit = NO_LIMIT_GIVEN };
	double most_growth = -1;
	const struct flag_group groups[] = {
		{ style_flags, &opts },	   { ranking_flags, &opts },
		{ scale_flags, &opts },	   { gate_flags, &most_growth },
		{ output_flags, request }, { value_flags, request },
		READING_FLAGS(request),	   { 0 }
	};
	TRY(parse_flags(request->command, argc, argv, groups));
	if (request->wants_help)
		return print_help(help);
	if (argc - optind != 2)
		return usage_error(request->command, "it takes two inputs, BEFORE and AFTER");
	if (request->output || request->format)
		TRY(choose_output(request));
	if (request->output &&
	    (!output_path(request) || !sm_format_info(request->write.format)->takes_baseline))
		return usage_error(request->command,
				   "the flame graph goes to a file, which ends in .html or .svg");
	settle_table(request, &opts);

	struct sm_profile *sides[2] = { NULL, NULL };
	int status = convert_sides(request, argv + optind, sides);
	status = status == EXIT_DONE ? compare(request, sides, &opts, most_growth) : status;
	sm_profile_free(sides[0]);
	sm_profile_free(sides[1]);
	return status;
}
