#include "cli/cli.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/sides.h"
#include "cli/tables.h"
#include "cli/values.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* clang-format off */
static const char help[] =
	"usage: stackmill diff BEFORE AFTER [-o OUT] [OPTION...]\n"
	"       stackmill diff TWO-COLUMN.folded [-o OUT] [OPTION...]\n"
	"\n"
	"Lists the largest changes. Functions are matched by what is stable in their names, so two\n"
	"builds compare. Percentages are of BEFORE's total. Either side may be a folder or @LIST of\n"
	"runs, and is then their mean. * marks a change beyond its margin, and ! one that fails.\n"
	"\n"
	"comparing:\n"
	"  --normalize            scale BEFORE to AFTER's total, to compare shares\n"
	"  --sum                  take the inputs of a side for the parts of one run\n"
	"  --exact-names          keep positions, JIT tiers, lambda numbers and build folders apart\n"
	"\n"
	"as a gate, which also fails on a run that is cut short, damaged or nearly empty:\n"
	"  --fail-above PERCENT   exit with 1 if the whole, or any row's own value, grew by more\n"
	"  --confidence PERCENT   only if that growth is also this sure, such as 95\n"
	"  --fail-status N        exit with N for a regression, to tell it from an error\n"
	"  --min-samples N        that each run must have (default: 10; in folded stacks, 2)\n"
	"\n"
	"output:\n"
	"  -o, --output OUT       also draw a red and blue flame graph: .html or .svg\n"
	"  --markdown             the verdict and the table, for a pull request\n"
	RANKING_HELP "\n" READING_HELP
	"\n"
	"examples:\n"
	"  stackmill diff old.data new.data -o changes.html\n"
	"  stackmill diff main/ branch/ --fail-above 2 --confidence 95 --markdown\n";
/* clang-format on */

enum { BEFORE, AFTER, MARKDOWN_ROWS = 15 };

struct diff {
	struct sm_table_opts table;
	struct sm_gate_opts gate;
	uint32_t fail_status;
	bool sums, as_markdown;
	struct side sides[2];
	bool has_one_input; /* which is in the side BEFORE, and holds both */
};

#define DIFF(field) offsetof(struct diff, field)

static bool set_limit(void *field, char *value)
{
	struct sm_gate_opts *opts = field;
	opts->has_limit = true;
	return set_percentage(&opts->limit, value);
}

/* Nobody wants to be 0.95% sure, so that can only mean 95%. */
static bool set_confidence(void *field, char *value)
{
	double *percent = field;
	bool is_valid = set_percentage(percent, value);
	*percent *= *percent < 1 && !strchr(value, '%') ? 100 : 1;
	return is_valid && *percent >= 50 && *percent < 100;
}

static bool set_status(void *field, char *value)
{
	return set_number(field, value) && *(uint32_t *)field <= UINT8_MAX;
}

static bool set_count(void *field, char *value)
{
	return set_number(field, value) && *(uint32_t *)field;
}

static const struct flag diff_flags[] = {
	{ "normalize", set_switch, DIFF(table.normalize) },
	{ "sum", set_switch, DIFF(sums) },
	{ "exact-names", set_switch, DIFF(gate.exact_names) },
	{ "fail-above", set_limit, DIFF(gate), "a percentage" },
	{ "confidence", set_confidence, DIFF(gate.confidence),
	  "a percentage from 50 to below 100, such as 95" },
	{ "fail-status", set_status, DIFF(fail_status), "an exit status, up to 255" },
	{ "min-samples", set_count, DIFF(gate.min_samples), "a number of samples, from 1" },
	{ "markdown", set_switch, DIFF(as_markdown) },
	{ 0 },
};

static int refuse_operands(const struct request *request)
{
	return usage_error(
		request->command,
		"it takes two inputs, BEFORE and AFTER, or folded stacks with a value for each");
}

static int settle(struct diff *self, struct request *request)
{
	if (self->as_markdown && self->table.style != SM_STYLE_TABLE)
		return usage_error(request->command,
				   "give only one of --markdown, --json and --csv");
	if (!self->gate.has_limit && self->gate.confidence == 0 &&
	    (self->fail_status != EXIT_FAILED || self->gate.min_samples))
		return usage_error(
			request->command,
			"--fail-status and --min-samples are for a gate; give --fail-above or --confidence");
	if (request->output || request->format)
		TRY(choose_output(request));
	if (request->output &&
	    (!output_path(request) || !sm_format_info(request->write.format)->takes_baseline))
		return usage_error(request->command,
				   "the flame graph goes to a file, which ends in .html or .svg");
	if (self->as_markdown && self->table.limit == NO_LIMIT_GIVEN)
		self->table.limit = MARKDOWN_ROWS;
	settle_table(request, &self->table);
	self->gate.table = &self->table;
	return EXIT_DONE;
}

static bool has_two_columns(const struct sm_profile *profile)
{
	struct sm_value_type type = { sizeof(type) };
	return sm_profile_type_count(profile) == 2 &&
	       library_error(sm_profile_type(profile, 0, &type)) == EXIT_DONE &&
	       strcmp(type.name, "before") == 0;
}

static int read_one_input(struct diff *self, struct request *request, char *operand)
{
	struct side *both = &self->sides[BEFORE];
	if (strcmp(operand, "-") != 0 && access(operand + (*operand == '@'), F_OK) != 0)
		return refuse_operands(request);
	request->convert.two_columns = true;
	TRY(find_side(request, operand, both));
	if (request->output)
		TRY(check_output(request, false));
	TRY(read_side(request, self->sums, both));
	return has_two_columns(both->profiles[0]) ? EXIT_DONE : refuse_operands(request);
}

/* Both sides are checked before either is read. */
static int read_two_sides(struct diff *self, struct request *request, char **operands)
{
	TRY(find_side(request, operands[BEFORE], &self->sides[BEFORE]));
	TRY(find_side(request, operands[AFTER], &self->sides[AFTER]));
	if (request->output)
		TRY(check_output(request, false));
	TRY(read_side(request, self->sums, &self->sides[BEFORE]));
	return read_side(request, self->sums, &self->sides[AFTER]);
}

static int draw(const struct sm_gate *gate, const struct sm_runs *before,
		const struct sm_runs *after, struct request *request)
{
	size_t earlier, later;
	sm_gate_median_runs(gate, &earlier, &later);
	request->write.baseline = before->profiles[earlier];
	return write_output(request, after->profiles[later]);
}

static int status_of(const struct diff *self, const struct request *request,
		     const struct sm_gate *gate)
{
	enum sm_verdict verdict = sm_gate_verdict(gate);
	if (verdict == SM_VERDICT_UNMEASURED)
		return failure("could not measure: %s", sm_gate_reason(gate));
	if (verdict == SM_VERDICT_REGRESSION) {
		failure("regression: %s", sm_gate_reason(gate));
		return (int)self->fail_status;
	}
	if (verdict == SM_VERDICT_PASS && !request->quiet)
		fprintf(stderr, "stackmill: passed: %s\n", sm_gate_reason(gate));

	unsigned long long skipped = 0;
	for (const struct side *side = self->sides; side <= self->sides + AFTER; side++) {
		skipped += side->skipped;
		for (size_t i = 0; i < side->count; i++)
			skipped += sm_profile_stat(side->profiles[i], SM_STAT_SKIPPED_INPUTS);
	}
	return status_after_skipping(skipped);
}

static int compare(const struct diff *self, struct request *request)
{
	struct sm_runs before = runs_of(&self->sides[BEFORE]),
		       after = runs_of(&self->sides[self->has_one_input ? BEFORE : AFTER]);
	struct sm_gate *gate;
	TRY(library_error(sm_gate_new(&before, &after, &self->gate, &gate)));
	request->write.normalize = self->table.normalize;
	request->write.exact_names = self->gate.exact_names;
	if (!self->has_one_input) {
		request->write.baseline_name = self->sides[BEFORE].operand;
		request->write.name = self->sides[AFTER].operand;
	}
	int status = request->output ? draw(gate, &before, &after, request) : EXIT_DONE;
	if (status == EXIT_DONE)
		status = library_error((self->as_markdown ? sm_gate_print_markdown
							  : sm_gate_print)(gate, STDOUT_FILENO));
	if (status == EXIT_DONE)
		status = status_of(self, request, gate);
	sm_gate_free(gate);
	return status;
}

int run_diff(int argc, char **argv, struct request *request)
{
	struct diff self = { .table = { sizeof(self.table), .limit = NO_LIMIT_GIVEN },
			     .gate.size = sizeof(self.gate),
			     .fail_status = EXIT_FAILED };
	const struct flag_group groups[] = { { style_flags, &self.table },
					     { ranking_flags, &self.table },
					     { diff_flags, &self },
					     { output_flags, request },
					     { value_flags, request },
					     READING_FLAGS(request),
					     { 0 } };
	TRY(parse_flags(request->command, argc, argv, groups));
	if (request->wants_help)
		return print_help(help);
	self.has_one_input = argc - optind == 1;
	if (argc - optind != 2 && !self.has_one_input)
		return refuse_operands(request);
	TRY(settle(&self, request));

	int status = self.has_one_input ? read_one_input(&self, request, argv[optind])
					: read_two_sides(&self, request, argv + optind);
	status = status == EXIT_DONE ? compare(&self, request) : status;
	free_side(&self.sides[BEFORE]);
	free_side(&self.sides[AFTER]);
	return status;
}
