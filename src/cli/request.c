#include "cli/request.h"

#include "cli/cli.h"
#include "cli/messages.h"
#include "cli/values.h"
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum flag {
	FLAG_TO = 256,
	FLAG_SYMBOLS,
	FLAG_SYMDIR,
	FLAG_SYMFS,
	FLAG_KALLSYMS,
	FLAG_VMLINUX,
	FLAG_PROGUARD,
	FLAG_SHOW_ART,
	FLAG_EVENT,
	FLAG_WEIGHT,
	FLAG_PID,
	FLAG_TID,
	FLAG_COMM,
	FLAG_CPU,
	FLAG_TIME,
	FLAG_FOCUS,
	FLAG_IGNORE,
	FLAG_LABEL,
	FLAG_THREAD_TYPE,
	FLAG_SPLIT,
	FLAG_HEAP,
	FLAG_DUMP,
	FLAG_NO_ANNOTATIONS,
};

static const struct flag_info {
	int flag;
	const char *name;
	const char *expects; /* NULL if it takes no value */
} flags[] = {
	{ 'o', "output", "a path" },
	{ 'j', "jobs", "a number of threads, from 1" },
	{ 'q', "quiet", NULL },
	{ 'h', "help", NULL },
	{ FLAG_TO, "to", "a format" },
	{ FLAG_SYMBOLS, "symbols", "none, functions or lines" },
	{ FLAG_SYMDIR, "symdir", "a folder" },
	{ FLAG_SYMFS, "symfs", "a folder" },
	{ FLAG_KALLSYMS, "kallsyms", "a file" },
	{ FLAG_VMLINUX, "vmlinux", "a file" },
	{ FLAG_PROGUARD, "proguard-mapping-file", "a file" },
	{ FLAG_SHOW_ART, "show-art-frames", NULL },
	{ FLAG_EVENT, "event", "an event's name" },
	{ FLAG_WEIGHT, "weight", "period or samples" },
	{ FLAG_PID, "pid", "ids, such as 12,40-45" },
	{ FLAG_TID, "tid", "ids, such as 12,40-45" },
	{ FLAG_COMM, "comm", "thread names, separated by commas" },
	{ FLAG_CPU, "cpu", "CPU numbers, such as 0,2-3" },
	{ FLAG_TIME, "time", "FROM,TO in seconds, such as 120.5,122 or +1,+2.5" },
	{ FLAG_FOCUS, "focus", "a regular expression" },
	{ FLAG_IGNORE, "ignore", "a regular expression" },
	{ FLAG_LABEL, "label", "keys, separated by commas" },
	{ FLAG_THREAD_TYPE, "thread-type", "TID=TYPE" },
	{ FLAG_SPLIT, "split", NULL },
	{ FLAG_HEAP, "heap", "names of heaps, separated by commas" },
	{ FLAG_DUMP, "dump", "a number from 1, or a time in seconds such as 120.5 or +10" },
	{ FLAG_NO_ANNOTATIONS, "no-annotations", NULL },
};
enum {
	FLAG_COUNT = sizeof(flags) / sizeof(flags[0])
};

static const char *const symbol_levels[] = {
	[SM_SYMBOLS_LINES] = "lines",
	[SM_SYMBOLS_FUNCTIONS] = "functions",
	[SM_SYMBOLS_NONE] = "none",
	NULL,
};
static const char *const weights[] = {
	[SM_WEIGHT_PERIOD] = "period", [SM_WEIGHT_SAMPLES] = "samples", NULL
};

static bool add_thread_type(char *text, struct sm_convert_opts *opts)
{
	struct sm_thread_type thread;
	if (!parse_number(strsep(&text, "="), &thread.tid) || !text)
		return false;
	thread.type = text;
	struct sm_thread_type *types =
		grow_array((void *)opts->thread_types, opts->thread_type_count, sizeof(*types));
	types[opts->thread_type_count++] = thread;
	opts->thread_types = types;
	return true;
}

static bool set_text(const char **field, const char *value)
{
	*field = value;
	return *value;
}

/* Returns whether the value is well formed. */
static bool apply_flag(struct request *request, int flag, char *value)
{
	struct sm_convert_opts *convert = &request->convert;
	int choice;
	bool valid;
	switch (flag) {
	case 'o':
		return set_text(&request->output, value);
	case 'j':
		valid = parse_number(value, &convert->threads) && convert->threads;
		request->write.threads = convert->threads;
		return valid;
	case 'q':
		return request->quiet = true;
	case 'h':
		return request->wants_help = true;
	case FLAG_TO:
		return set_text(&request->format, value);
	case FLAG_SYMBOLS:
		valid = parse_choice(value, symbol_levels, &choice);
		convert->symbols = choice;
		return valid;
	case FLAG_SYMDIR:
		return add_word(value, &convert->symdirs);
	case FLAG_VMLINUX:
		return set_text(&convert->vmlinux, value);
	case FLAG_PROGUARD:
		return add_word(value, &convert->proguard_mappings);
	case FLAG_SHOW_ART:
		return convert->show_art_frames = true;
	case FLAG_SYMFS:
		return set_text(&convert->symfs, value);
	case FLAG_KALLSYMS:
		return set_text(&convert->kallsyms, value);
	case FLAG_EVENT:
		return set_text(&request->write.event, value);
	case FLAG_WEIGHT:
		valid = parse_choice(value, weights, &choice);
		request->write.weight = choice;
		return valid;
	case FLAG_PID:
		return parse_ids(value, &convert->pids);
	case FLAG_TID:
		return parse_ids(value, &convert->tids);
	case FLAG_COMM:
		return parse_words(value, &convert->comms);
	case FLAG_CPU:
		return parse_ids(value, &convert->cpus);
	case FLAG_TIME:
		return parse_time_range(value, &convert->from, &convert->to);
	case FLAG_FOCUS:
		return set_text(&convert->focus, value);
	case FLAG_IGNORE:
		return set_text(&convert->ignore, value);
	case FLAG_LABEL:
		return parse_words(value, &convert->labels);
	case FLAG_THREAD_TYPE:
		return add_thread_type(value, convert);
	case FLAG_SPLIT:
		return convert->split = true;
	case FLAG_HEAP:
		return parse_words(value, &convert->heaps);
	case FLAG_DUMP:
		return parse_dump(value, &convert->dump, &convert->dump_time);
	case FLAG_NO_ANNOTATIONS:
		return convert->no_annotations = true;
	default:
		return false;
	}
}

struct sm_input input_from_path(const char *path)
{
	if (strcmp(path, "-") != 0)
		return (struct sm_input){ .size = sizeof(struct sm_input), .path = path };
	return (struct sm_input){ .size = sizeof(struct sm_input),
				  .path = "standard input",
				  .kind = SM_INPUT_FD,
				  .fd = STDIN_FILENO };
}

int bad_flag(const char *command, int result, char **argv)
{
	const char *given = argv[optind - 1];
	if (result == ':')
		return usage_error(command, "%s needs a value", given);
	if (optopt > 0 && optopt < FLAG_TO && strncmp(given, "--", 2) != 0)
		return usage_error(command, "there is no option -%c", optopt);
	return usage_error(command, "there is no option %s", given);
}

static int parse_flags(int argc, char **argv, struct request *request)
{
	struct option options[FLAG_COUNT + 1] = { 0 };
	for (size_t i = 0; i < FLAG_COUNT; i++)
		options[i] = (struct option){ flags[i].name,
					      flags[i].expects ? required_argument : no_argument,
					      NULL, flags[i].flag };

	for (int flag; (flag = getopt_long(argc, argv, ":o:j:qh", options, NULL)) != -1;) {
		if (flag == '?' || flag == ':')
			return bad_flag(request->command, flag, argv);
		const struct flag_info *info = flags;
		while (info->flag != flag)
			info++;
		if (!apply_flag(request, flag, optarg))
			return usage_error(request->command, "--%s expects %s, not '%s'",
					   info->name, info->expects, optarg);
	}
	return EXIT_DONE;
}

int parse_request(int argc, char **argv, struct request *ret)
{
	*ret = (struct request){ .command = argv[0],
				 .convert.size = sizeof(ret->convert),
				 .write.size = sizeof(ret->write) };
	int status = parse_flags(argc, argv, ret);
	if (status != EXIT_DONE)
		return status;

	ret->inputs = grow_array(NULL, (size_t)(argc - optind), sizeof(*ret->inputs));
	size_t from_stdin = 0;
	for (int i = optind; i < argc; i++) {
		ret->inputs[ret->input_count++] = input_from_path(argv[i]);
		from_stdin += strcmp(argv[i], "-") == 0;
	}
	if (!ret->input_count)
		ret->inputs[ret->input_count++] = input_from_path("perf.data");
	if (from_stdin > 1)
		return usage_error(ret->command, "standard input can be read only once");
	if (from_stdin && isatty(STDIN_FILENO))
		return usage_error(
			ret->command,
			"standard input is a terminal; pipe a recording into it, as from `perf record -o -`");
	return EXIT_DONE;
}

void free_request(struct request *request)
{
	free(request->inputs);
	free((void *)request->convert.pids.ranges);
	free((void *)request->convert.tids.ranges);
	free((void *)request->convert.cpus.ranges);
	free((void *)request->convert.symdirs);
	free((void *)request->convert.proguard_mappings);
	free((void *)request->convert.comms);
	free((void *)request->convert.labels);
	free((void *)request->convert.heaps);
	free((void *)request->convert.thread_types);
}
