#include "cli/cli.h"
#include "cli/interrupt.h"
#include "cli/messages.h"
#include "cli/output.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* clang-format off */
static const char help[] =
	"usage: stackmill archive [INPUT] -o OUT [OPTION...]\n"
	"\n"
	"Packs a recording with the binaries, debug files, JIT maps and kernel symbols that its\n"
	"samples need. Every command reads OUT, a zip file, on any machine. INPUT is perf.data by\n"
	"default.\n"
	"\n"
	"  -o, --output OUT       a file, or - for standard output\n"
	"\n"
	"names:\n"
	BINARY_HELP
	"  --symbols functions    leave out the files that only add lines\n"
	"  --kallsyms FILE        a copy of the recorded machine's /proc/kallsyms\n"
	"  --vmlinux FILE         its kernel image, which also gives lines\n"
	"\n"
	"  --strict               fail if the recording is damaged or cut short\n"
	"  -j, --jobs N           threads (default: all cores); the output does not depend on it\n"
	"  -q, --quiet            no progress bar and no summary\n"
	"\n"
	"examples:\n"
	"  stackmill archive perf.data -o slow-start.zip\n"
	"  stackmill convert slow-start.zip -o flame.html\n";
/* clang-format on */

/* Of the flags that reading commands share, those that have a say in what is packed. */
static const char *const flag_names[] = { "output",  "symdir",	 "symfs",   "build-id",
					  "symbols", "kallsyms", "vmlinux", "strict",
					  "jobs",    "quiet",	 "help" };

enum { FLAG_COUNT = sizeof(flag_names) / sizeof(*flag_names) };

static void choose_flags(struct flag *ret)
{
	const struct flag *const groups[] = { output_flags, binary_flags, name_flags, general_flags,
					      NULL };
	for (size_t i = 0; i < FLAG_COUNT; i++)
		for (const struct flag *const *group = groups; *group; group++)
			for (const struct flag *flag = *group; flag->name; flag++)
				if (strcmp(flag->name, flag_names[i]) == 0)
					ret[i] = *flag;
}

int run_archive(int argc, char **argv, struct request *request)
{
	struct flag flags[FLAG_COUNT + 1] = { 0 };
	choose_flags(flags);
	TRY(parse_flags(request->command, argc, argv,
			(struct flag_group[]){ { flags, request }, { 0 } }));
	if (request->wants_help)
		return print_help(help);
	TRY(take_one_input(request, argc - optind, argv + optind));
	if (!request->output)
		return usage_error(request->command, "-o must say where the archive goes");
	TRY(check_output(request, true));

	const char *path = output_path(request);
	struct sm_callbacks callbacks = console_callbacks(request->quiet);
	struct sm_archive_opts opts = { sizeof(opts), &request->convert };
	struct sm_archive_counts counts = { .size = sizeof(counts) };
	request->convert.callbacks = &callbacks;
	defer_interrupts(path);
	int status =
		library_error(sm_archive(request->inputs, path, STDOUT_FILENO, &opts, &counts));
	resume_interrupts();
	if (status == EXIT_DONE && !request->quiet)
		fprintf(stderr,
			"stackmill: wrote %s: the recording and %" PRIu64
			" other file%s, %.1f MB packed into %.1f MB\n",
			path ? path : "standard output", counts.side_files,
			counts.side_files == 1 ? "" : "s", (double)counts.unpacked_bytes / 1e6,
			(double)counts.bytes / 1e6);
	return status;
}
