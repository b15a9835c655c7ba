/* The commands that print tables: top, diff, info and query. */
#include "cli/cli.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/values.h"
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* clang-format off */
#define STYLE_HELP "  --json, --csv          for programs, in place of a table\n"
#define RANKING_HELP \
	"  --by function|file|line|binary|thread\n" \
	"                         what a row is (default: function)\n" \
	"  --sort self|total      (default: self)\n" \
	"  -n, --limit N          rows, or 0 for all (default: a screenful; all in JSON and CSV)\n" \
	STYLE_HELP VALUE_HELP

static const char top_help[] =
	"usage: stackmill top [INPUT...] [OPTION...]\n"
	"\n"
	"Lists the hottest functions: their own value, and their total with all that they call.\n"
	INPUT_HELP "\noutput:\n" RANKING_HELP "\n" READING_HELP
	"\n"
	"examples:\n"
	"  stackmill top --sort total\n"
	"  stackmill top app.pb.gz --by line --focus parse\n";

static const char diff_help[] =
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

static const char info_help[] =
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

static const char query_help[] =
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

#define NO_LIMIT_GIVEN UINT32_MAX
#define TABLE(field) offsetof(struct sm_table_opts, field)

static bool set_json(void *field, char *value)
{
	(void)value;
	*(enum sm_style *)field = SM_STYLE_JSON;
	return true;
}

static bool set_csv(void *field, char *value)
{
	(void)value;
	*(enum sm_style *)field = SM_STYLE_CSV;
	return true;
}

static bool set_grouping(void *field, char *value)
{
	return parse_choice(
		value, (const char *[]){ "function", "file", "line", "binary", "thread", NULL },
		field);
}

static bool set_order(void *field, char *value)
{
	int choice;
	bool is_valid = parse_choice(value, (const char *[]){ "self", "total", NULL }, &choice);
	*(bool *)field = choice;
	return is_valid;
}

static const struct flag style_flags[] = {
	{ "json", set_json, TABLE(style) },
	{ "csv", set_csv, TABLE(style) },
	{ 0 },
};

static const struct flag ranking_flags[] = {
	{ "by", set_grouping, TABLE(by), "function, file, line, binary or thread" },
	{ "sort", set_order, TABLE(sorts_by_total), "self or total" },
	{ "limit", set_number, TABLE(limit), "a number of rows", 'n' },
	{ 0 },
};

/* Fits a table to the terminal, if there is one. */
static void settle(const struct request *request, struct sm_table_opts *opts)
{
	enum { USUAL_ROWS = 30, LINES_AROUND = 6 };
	struct winsize size = { 0 };
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	opts->width = size.ws_col;
	opts->event = request->write.event;
	opts->weight = request->write.weight;
	if (opts->limit == NO_LIMIT_GIVEN)
		opts->limit = opts->style != SM_STYLE_TABLE ? 0
			      : size.ws_row > 2 * LINES_AROUND
				      ? (uint32_t)size.ws_row - LINES_AROUND
				      : USUAL_ROWS;
}

typedef struct sm_error *table_printer(const struct sm_profile *profile, int fd,
				       const struct sm_table_opts *opts);

static int convert_and_print(const struct request *request, table_printer *print,
			     const struct sm_table_opts *opts)
{
	struct sm_profile *profile;
	TRY(convert_request(request, &profile));
	int status = library_error(print(profile, STDOUT_FILENO, opts));
	status = status == EXIT_DONE ? status_after(profile) : status;
	sm_profile_free(profile);
	return status;
}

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
		return print_help(top_help);
	TRY(take_inputs(request, argc - optind, argv + optind));
	settle(request, &opts);
	request->convert.merge_threads = opts.by != SM_BY_THREAD;
	return convert_and_print(request, sm_print_top, &opts);
}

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
		return print_help(diff_help);
	if (argc - optind != 2)
		return usage_error(request->command, "it takes two inputs, BEFORE and AFTER");
	if (request->output || request->format)
		TRY(choose_output(request));
	if (request->output &&
	    (!output_path(request) || !sm_format_info(request->write.format)->takes_baseline))
		return usage_error(request->command,
				   "the flame graph goes to a file, which ends in .html or .svg");
	settle(request, &opts);

	struct sm_profile *sides[2] = { NULL, NULL };
	int status = convert_sides(request, argv + optind, sides);
	status = status == EXIT_DONE ? compare(request, sides, &opts, most_growth) : status;
	sm_profile_free(sides[0]);
	sm_profile_free(sides[1]);
	return status;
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
		return print_help(info_help);
	TRY((lists_records ? take_one_input : take_inputs)(request, argc - optind, argv + optind));
	settle(request, &opts);
	if (lists_records) {
		struct sm_callbacks callbacks = console_callbacks(true);
		return library_error(
			sm_print_records(request->inputs, STDOUT_FILENO, &callbacks, &opts));
	}
	request->convert.split = request->convert.merge_threads = true;
	return convert_and_print(request, sm_print_info, &opts);
}

int run_query(int argc, char **argv, struct request *request)
{
	struct sm_table_opts opts = { .size = sizeof(opts) };
	const struct flag_group groups[] = { { style_flags, &opts },
					     READING_FLAGS(request),
					     { 0 } };
	TRY(parse_flags(request->command, argc, argv, groups));
	if (request->wants_help)
		return print_help(query_help);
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
