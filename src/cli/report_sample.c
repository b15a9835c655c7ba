#include "cli/cli.h"
#include "cli/interrupt.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/values.h"
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char command[] = "report-sample";

static const char help[] =
	"usage: stackmill report-sample [-i INPUT] [-o OUTPUT] [OPTION...]\n"
	"\n"
	"Lists the samples of a recording as `simpleperf report-sample` does.\n"
	"\n"
	"  -i INPUT                  the recording (default: perf.data)\n"
	"  -o OUTPUT                 default: standard output, or report_sample.trace with --protobuf\n"
	"  --protobuf                write the stream that Android Studio opens\n"
	"  --dump-protobuf-report FILE   check such a stream, and show it as text\n"
	"  --show-callchain          show each sample's callers\n"
	"  --show-art-frames         keep the frames of the Java interpreter\n"
	"  --show-execution-type     say whether a frame is native, interpreted or JIT code\n"
	"  --remove-gaps N           drop runs of up to N samples that miss their root (default: 3)\n"
	"  --remove-unknown-kernel-symbols   drop kernel frames if the recording has no names for them\n"
	"  --symdir DIR              a folder to search for binaries by build id; may be repeated\n"
	"  --proguard-mapping-file FILE      the original Java names; may be repeated\n"
	"\n"
	"which samples:\n"
	"  --cpu LIST                numbers and ranges, such as 0,3-5\n"
	"  --include-pid, --exclude-pid, --include-tid, --exclude-tid LIST\n"
	"  --include-process-name, --exclude-process-name REGEX\n"
	"  --include-thread-name, --exclude-thread-name REGEX\n"
	"  --filter-file FILE        ranges of time\n"
	"\n"
	"examples:\n"
	"  stackmill report-sample --show-callchain | less\n"
	"  stackmill report-sample --protobuf --show-callchain -i perf.data -o app.trace\n";

enum {
	DEFAULT_GAP = 3,
	FIRST_LONG_FLAG = 256
};

struct arguments {
	struct sm_report_opts opts;
	const char *input, *output, *dump;
	bool wants_help;
};

enum value_kind {
	SWITCH,
	TEXT,
	NUMBER,
	IDS,
	WORDS
};

#define OPTION(field) offsetof(struct arguments, opts.field)

static const struct flag {
	const char *name;
	enum value_kind kind;
	size_t field;
} flags[] = {
	{ "help", SWITCH, offsetof(struct arguments, wants_help) },
	{ "dump-protobuf-report", TEXT, offsetof(struct arguments, dump) },
	{ "protobuf", SWITCH, OPTION(protobuf) },
	{ "show-callchain", SWITCH, OPTION(show_callchain) },
	{ "show-art-frames", SWITCH, OPTION(show_art_frames) },
	{ "show-execution-type", SWITCH, OPTION(show_execution_type) },
	{ "remove-gaps", NUMBER, OPTION(remove_gaps) },
	{ "remove-unknown-kernel-symbols", SWITCH, OPTION(remove_unknown_kernel_symbols) },
	{ "symdir", WORDS, OPTION(symdirs) },
	{ "proguard-mapping-file", WORDS, OPTION(proguard_mappings) },
	{ "cpu", IDS, OPTION(cpus) },
	{ "include-pid", IDS, OPTION(include_pids) },
	{ "exclude-pid", IDS, OPTION(exclude_pids) },
	{ "include-tid", IDS, OPTION(include_tids) },
	{ "exclude-tid", IDS, OPTION(exclude_tids) },
	{ "include-process-name", WORDS, OPTION(include_process_names) },
	{ "exclude-process-name", WORDS, OPTION(exclude_process_names) },
	{ "include-thread-name", WORDS, OPTION(include_thread_names) },
	{ "exclude-thread-name", WORDS, OPTION(exclude_thread_names) },
	{ "filter-file", TEXT, OPTION(filter_file) },
};
enum {
	FLAG_COUNT = sizeof(flags) / sizeof(flags[0])
};

static bool set_flag(struct arguments *arguments, const struct flag *flag, const char *value)
{
	void *field = (char *)arguments + flag->field;
	switch (flag->kind) {
	case SWITCH:
		return *(bool *)field = true;
	case TEXT:
		*(const char **)field = value;
		return *value;
	case NUMBER:
		return parse_number(value, field);
	case IDS:
		return parse_ids(value, field);
	default:
		return add_word(value, field);
	}
}

static void free_arguments(struct arguments *arguments)
{
	for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++) {
		void *field = (char *)arguments + flag->field;
		if (flag->kind == IDS)
			free((void *)((struct sm_id_set *)field)->ranges);
		else if (flag->kind == WORDS)
			free((void *)*(const char *const **)field);
	}
}

static int parse_arguments(int argc, char **argv, struct arguments *ret)
{
	struct option options[FLAG_COUNT + 1] = { 0 };
	for (int i = 0; i < FLAG_COUNT; i++)
		options[i] =
			(struct option){ flags[i].name,
					 flags[i].kind == SWITCH ? no_argument : required_argument,
					 NULL, FIRST_LONG_FLAG + i };

	for (int found; (found = getopt_long(argc, argv, ":i:o:h", options, NULL)) != -1;) {
		const struct flag *flag =
			found >= FIRST_LONG_FLAG ? &flags[found - FIRST_LONG_FLAG] : NULL;
		if (found == 'i' || found == 'o')
			*(found == 'i' ? &ret->input : &ret->output) = optarg;
		else if (found == 'h')
			ret->wants_help = true;
		else if (!flag)
			return bad_flag(command, found, argv);
		else if (!set_flag(ret, flag, optarg))
			return usage_error(command, "'%s' is not a value for --%s", optarg,
					   flag->name);
	}
	if (optind < argc)
		return usage_error(command, "'%s' is not an option; the input goes after -i",
				   argv[optind]);
	return EXIT_DONE;
}

static int report(const struct arguments *arguments)
{
	struct sm_report_opts opts = arguments->opts;
	bool binary = opts.protobuf && !arguments->dump;
	struct sm_input input =
		input_from_path(arguments->dump ? arguments->dump : arguments->input);
	const char *output = arguments->output ? arguments->output
			     : binary	       ? "report_sample.trace"
					       : "-";
	int status = check_output(
		&(struct request){
			.command = command, .inputs = &input, .input_count = 1, .output = output },
		binary);
	if (status != EXIT_DONE)
		return status;

	const char *path = strcmp(output, "-") == 0 ? NULL : output,
		   *remove = getenv("REMOVE_R8_SYNTHESIZED_FRAME");
	struct sm_callbacks callbacks = console_callbacks(!path);
	opts.callbacks = &callbacks;
	opts.remove_synthesized_frames =
		remove && (strcmp(remove, "true") == 0 || strcmp(remove, "1") == 0);
	defer_interrupts(path);
	status = library_error((arguments->dump ? sm_report_dump : sm_report_samples)(
		&input, path, STDOUT_FILENO, &opts));
	resume_interrupts();
	return status;
}

int run_report_sample(int argc, char **argv)
{
	struct arguments arguments = { .opts = { .size = sizeof(arguments.opts),
						 .remove_gaps = DEFAULT_GAP },
				       .input = "perf.data" };
	int status = parse_arguments(argc, argv, &arguments);
	if (status == EXIT_DONE)
		status = arguments.wants_help ? print_help(help) : report(&arguments);
	free_arguments(&arguments);
	return status;
}
