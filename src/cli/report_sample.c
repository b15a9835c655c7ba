#include "cli/cli.h"
#include "cli/interrupt.h"
#include "cli/messages.h"
#include "cli/output.h"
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
	"  --strict                  fail on a recording that is damaged or cut\n"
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

enum { DEFAULT_GAP = 3 };

struct arguments {
	struct sm_report_opts opts;
	const char *input, *output, *dump;
	bool wants_help;
};

#define ARGUMENT(field) offsetof(struct arguments, field)

static const struct flag flags[] = {
	{ "input", set_text, ARGUMENT(input), "a path", 'i' },
	{ "output", set_text, ARGUMENT(output), "a path", 'o' },
	{ "help", set_switch, ARGUMENT(wants_help), NULL, 'h' },
	{ "dump-protobuf-report", set_text, ARGUMENT(dump), "a file" },
	{ "protobuf", set_switch, ARGUMENT(opts.protobuf) },
	{ "strict", set_switch, ARGUMENT(opts.strict) },
	{ "show-callchain", set_switch, ARGUMENT(opts.show_callchain) },
	{ "show-art-frames", set_switch, ARGUMENT(opts.show_art_frames) },
	{ "show-execution-type", set_switch, ARGUMENT(opts.show_execution_type) },
	{ "remove-gaps", set_number, ARGUMENT(opts.remove_gaps), "a number" },
	{ "remove-unknown-kernel-symbols", set_switch,
	  ARGUMENT(opts.remove_unknown_kernel_symbols) },
	{ "symdir", set_word, ARGUMENT(opts.symdirs), "a folder" },
	{ "proguard-mapping-file", set_word, ARGUMENT(opts.proguard_mappings), "a file" },
	{ "cpu", set_ids, ARGUMENT(opts.cpus), "CPU numbers, such as 0,3-5" },
	{ "include-pid", set_ids, ARGUMENT(opts.include_pids), "ids" },
	{ "exclude-pid", set_ids, ARGUMENT(opts.exclude_pids), "ids" },
	{ "include-tid", set_ids, ARGUMENT(opts.include_tids), "ids" },
	{ "exclude-tid", set_ids, ARGUMENT(opts.exclude_tids), "ids" },
	{ "include-process-name", set_word, ARGUMENT(opts.include_process_names), "a pattern" },
	{ "exclude-process-name", set_word, ARGUMENT(opts.exclude_process_names), "a pattern" },
	{ "include-thread-name", set_word, ARGUMENT(opts.include_thread_names), "a pattern" },
	{ "exclude-thread-name", set_word, ARGUMENT(opts.exclude_thread_names), "a pattern" },
	{ "filter-file", set_text, ARGUMENT(opts.filter_file), "a file" },
	{ 0 },
};

static void free_arguments(struct arguments *arguments)
{
	for (const struct flag *flag = flags; flag->name; flag++) {
		void *field = (char *)arguments + flag->field;
		if (flag->set == set_ids)
			free((void *)((struct sm_id_set *)field)->ranges);
		else if (flag->set == set_word)
			free((void *)*(const char *const **)field);
	}
}

static int parse_arguments(int argc, char **argv, struct arguments *ret)
{
	TRY(parse_flags(command, argc, argv, (struct flag_group[]){ { flags, ret }, { 0 } }));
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
