/* `traceconv profile`, with that tool's flags, file names and sample types. */
#include "cli/cache_choice.h"
#include "cli/cli.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/values.h"
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char command[] = "traceconv";

static const char help[] =
	"usage: stackmill traceconv profile [OPTION...] [TRACE]\n"
	"\n"
	"Writes the profiles of a Perfetto trace (default: standard input) as uncompressed pprof\n"
	"files, one for each process and heap dump.\n"
	"\n"
	"  --alloc, --perf, --java-heap\n"
	"                       native heap dumps, CPU samples or Java heap graphs (default: the\n"
	"                       one kind that the trace has)\n"
	"  --pid PID            only this process\n"
	"  --timestamps T1,T2   only the dumps of exactly these times, in nanoseconds\n"
	"  --no-annotations     no tags such as [jit] after the names of Android's frames\n"
	"  --output-dir DIR     where the files go (default: a new folder in $TMPDIR)\n"
	"\n"
	"environment:\n"
	"  PERFETTO_BINARY_PATH    DIR:DIR...           folders to search for binaries by build id\n"
	"  PERFETTO_PROGUARD_MAP   PACKAGE=FILE:...     the original Java names\n"
	"\n"
	"example:\n"
	"  stackmill traceconv profile --alloc --output-dir dumps app.pftrace\n";

struct job {
	struct request request;
	struct sm_input input;
	uint32_t pid; /* 0 is all */
	int64_t *times;
	size_t time_count;
	char *binary_path, *proguard_map, *new_folder;
};

struct part {
	struct sm_part_info info;
	size_t index;
};

static bool parse_times(const char *text, struct job *job)
{
	for (char *end;; text = end + 1) {
		job->times = grow_array(job->times, job->time_count, sizeof(*job->times));
		errno = 0;
		job->times[job->time_count++] = strtoll(text, &end, 10);
		if (end == text || errno || *end != ',')
			return end != text && !errno && !*end;
	}
}

static int parse_arguments(int argc, char **argv, struct job *job)
{
	static const struct option options[] = {
		{ "perf", no_argument, NULL, SM_PROFILE_CPU },
		{ "alloc", no_argument, NULL, SM_PROFILE_NATIVE_HEAP },
		{ "java-heap", no_argument, NULL, SM_PROFILE_JAVA_HEAP },
		{ "pid", required_argument, NULL, 'p' },
		{ "timestamps", required_argument, NULL, 't' },
		{ "no-annotations", no_argument, NULL, 'n' },
		{ "output-dir", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct request *request = &job->request;
	for (int flag; (flag = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
		if (flag == '?' || flag == ':')
			return bad_flag(command, flag, argv);
		if (flag == 'p' && !parse_number(optarg, &job->pid))
			return usage_error(command, "--pid expects a number, not '%s'", optarg);
		if (flag == 't' && !parse_times(optarg, job))
			return usage_error(
				command,
				"--timestamps expects nanoseconds, separated by commas, not '%s'",
				optarg);
		request->output = flag == 'o' ? optarg : request->output;
		request->wants_help |= flag == 'h';
		request->convert.no_annotations |= flag == 'n';
		request->convert.kinds |= flag <= SM_PROFILE_JAVA_HEAP ? (unsigned)flag : 0;
	}
	if (request->wants_help)
		return EXIT_DONE;
	if (__builtin_popcount(request->convert.kinds) > 1)
		return usage_error(command, "give only one of --alloc, --perf and --java-heap");
	if (optind == argc || strcmp(argv[optind], "profile") != 0)
		return usage_error(command, "the only mode is `traceconv profile`");
	if (argc - optind > 2)
		return usage_error(command,
				   "there can be only one trace; the files go to --output-dir");
	job->input = input_from_path(optind + 1 < argc ? argv[optind + 1] : "-");
	if (job->input.kind == SM_INPUT_FD && isatty(STDIN_FILENO))
		return usage_error(command, "standard input is a terminal; give a trace");
	return EXIT_DONE;
}

/* Adds the entries of a variable that is a list with colons. `copy` owns them. */
static void read_list(const char *variable, char **copy, const char *const **list)
{
	const char *value = getenv(variable);
	if (!value)
		return;
	char *rest = *copy = strcpy(grow_array(NULL, strlen(value), 1), value);
	for (const char *entry; (entry = strsep(&rest, ":"));)
		if (*entry)
			add_word(entry, list);
}

static bool is_chosen(const struct job *job, const struct sm_part_info *info)
{
	bool is_timely = !job->time_count || info->kind == SM_PROFILE_CPU;
	for (size_t i = 0; i < job->time_count; i++)
		is_timely |= job->times[i] == info->end;
	return is_timely;
}

static int compare_parts(const void *left, const void *right)
{
	const struct part *a = left, *b = right;
	if (a->info.pid != b->info.pid)
		return a->info.pid < b->info.pid ? -1 : 1;
	if (a->info.end != b->info.end)
		return a->info.end < b->info.end ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

static int choose_parts(const struct job *job, const struct sm_profile *profile, struct part *parts,
			size_t *count)
{
	unsigned kinds = 0;
	for (size_t i = 0; i < sm_profile_part_count(profile); i++) {
		struct part part = { .info.size = sizeof(part.info), .index = i };
		int status = library_error(sm_profile_part_info(profile, i, &part.info));
		if (status != EXIT_DONE)
			return status;
		kinds |= part.info.kind;
		if (is_chosen(job, &part.info))
			parts[(*count)++] = part;
	}
	if (__builtin_popcount(kinds) > 1)
		return failure("the trace has several kinds of profile; choose one of:%s%s%s",
			       kinds & SM_PROFILE_NATIVE_HEAP ? " --alloc" : "",
			       kinds & SM_PROFILE_CPU ? " --perf" : "",
			       kinds & SM_PROFILE_JAVA_HEAP ? " --java-heap" : "");
	if (!*count)
		return failure(
			kinds ? "no dump has one of those times; `stackmill convert --split --label timestamp_ns` shows them"
			      : "the trace has no profile of that process");
	qsort(parts, *count, sizeof(*parts), compare_parts);
	return EXIT_DONE;
}

static int make_folder(struct job *job, enum sm_profile_kind kind)
{
	if (job->request.output) {
		if (mkdir(job->request.output, 0777) == 0 || errno == EEXIST)
			return EXIT_DONE;
		return failure("%s: cannot create the folder: %s", job->request.output,
			       strerror(errno));
	}
	const char *parent = getenv("TMPDIR");
	char date[sizeof("yymmddHHMMSS")] = "", *path;
	time_t now = time(NULL);
	struct tm local;
	if (localtime_r(&now, &local))
		snprintf(date, sizeof(date), "%02u%02u%02u%02u%02u%02u", local.tm_year % 100U,
			 (local.tm_mon + 1) % 100U, local.tm_mday % 100U, local.tm_hour % 100U,
			 local.tm_min % 100U, local.tm_sec % 100U);
	if (asprintf(&path, "%s/%s_profile-%sXXXXXX", parent && *parent ? parent : "/tmp",
		     kind == SM_PROFILE_CPU ? "perf" : "heap", date) < 0)
		return failure("out of memory");
	job->request.output = job->new_folder = path;
	return mkdtemp(path) ? EXIT_DONE
			     : failure("%s: cannot create the folder: %s", path, strerror(errno));
}

static char *path_of(const char *folder, size_t number, const struct sm_part_info *info)
{
	char *path, heap[128];
	make_file_name(info->heap, heap, sizeof(heap));
	int length;
	if (info->kind == SM_PROFILE_CPU)
		length = asprintf(&path, "%s/profile.%zu.pid.%" PRIu32 ".pb", folder, number,
				  info->pid);
	else if (info->kind == SM_PROFILE_JAVA_HEAP)
		length = asprintf(&path, "%s/java_heap_dump.%zu.%" PRIu32 ".pb", folder, number,
				  info->pid);
	else
		length = asprintf(&path, "%s/heap_dump.%zu.%" PRIu32 ".%s.pb", folder, number,
				  info->pid, heap);
	return length < 0 ? NULL : path;
}

static int write_profiles(struct job *job, const struct sm_profile *profile)
{
	struct part *parts = grow_array(NULL, sm_profile_part_count(profile), sizeof(*parts));
	size_t count = 0;
	int status = choose_parts(job, profile, parts, &count);
	if (status == EXIT_DONE && count)
		status = make_folder(job, parts->info.kind);
	for (size_t i = 0; i < count && status == EXIT_DONE; i++) {
		char *path = path_of(job->request.output, i + 1, &parts[i].info);
		status = write_part_to(&job->request, profile, parts[i].index, path);
		free(path);
	}
	free(parts);
	/* Scripts read the folder's name from this line. */
	if (status == EXIT_DONE)
		printf("Wrote profiles to %s\n", job->request.output);
	return status;
}

static int convert(struct job *job)
{
	struct sm_callbacks callbacks = console_callbacks(false);
	struct sm_id_range pid = { job->pid, job->pid };
	struct sm_convert_opts opts = job->request.convert;
	opts.callbacks = &callbacks;
	opts.pids = (struct sm_id_set){ &pid, job->pid ? 1 : 0 };

	struct sm_profile *profile;
	int status = library_error(sm_convert(&job->input, 1, &opts, &profile));
	if (status != EXIT_DONE)
		return status;
	status = write_profiles(job, profile);
	sm_profile_free(profile);
	return status;
}

int run_traceconv(int argc, char **argv)
{
	struct job job = { .request = {
				   .command = command,
				   .inputs = &job.input,
				   .input_count = 1,
				   .convert = { .size = sizeof(job.request.convert),
						.merge_threads = true,
						.split = true,
						.like_traceconv = true },
				   .write = { .size = sizeof(job.request.write),
					      .uncompressed = true },
			   } };
	struct sm_convert_opts *opts = &job.request.convert;
	choose_cache(opts);
	read_list("PERFETTO_BINARY_PATH", &job.binary_path, &opts->symdirs);
	read_list("PERFETTO_PROGUARD_MAP", &job.proguard_map, &opts->package_mappings);

	int status = parse_arguments(argc, argv, &job);
	if (status == EXIT_DONE)
		status = job.request.wants_help ? print_help(help) : convert(&job);
	free((void *)opts->symdirs);
	free((void *)opts->package_mappings);
	free(job.times);
	free(job.binary_path);
	free(job.proguard_map);
	free(job.new_folder);
	return status;
}
