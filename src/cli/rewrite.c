#include "cli/cli.h"
#include "cli/interrupt.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/values.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* clang-format off */
static const char help[] =
	"usage: stackmill rewrite [INPUT] -o OUT [OPTION...]\n"
	"\n"
	"Writes a recording again, in time order: smaller, without its real addresses, or as a\n"
	"PerfDataProto. INPUT is perf.data (the default) or a PerfDataProto.\n"
	"\n"
	"output:\n"
	"  -o, --output OUT       a file, or - for standard output\n"
	"  --to perf|perf-proto   the format (default: perf, or perf-proto if OUT ends in .pb)\n"
	"  --remap                move every mapping to a made-up address; unwinds, and removes\n"
	"                         registers, stack copies and raw payloads\n"
	"  --unwind               turn stack copies into call chains\n"
	"  --discard-unused       drop the mappings that no sample touches\n"
	"  --min-mapped PERCENT   write nothing if fewer samples are in a mapping\n"
	"                         (default: 95 with --remap, else 0)\n"
	"\n"
	RECORDING_HELP
	"\n"
	"examples:\n"
	"  stackmill rewrite perf.data --remap --discard-unused -o shared.data\n"
	"  stackmill rewrite perf.data --pid 4242 --time +60,+65 -o slice.data\n"
	"  stackmill rewrite perf.data --remap --to perf-proto -o - | zstd >upload.pb.zst\n";
/* clang-format on */

#define OPTION(field) offsetof(struct sm_rewrite_opts, field)

static const struct flag own_flags[] = {
	{ "remap", set_switch, OPTION(remap) },
	{ "unwind", set_switch, OPTION(unwind) },
	{ "discard-unused", set_switch, OPTION(discard_unused) },
	{ "min-mapped", set_percentage, OPTION(min_mapped), "a percentage" },
	{ 0 },
};

static int choose_format(const struct request *request, enum sm_recording_format *ret)
{
	static const char *const names[] = {
		[SM_RECORDING_PERF] = "perf", [SM_RECORDING_PERF_PROTO] = "perf-proto", NULL
	};
	const char *ending = strrchr(request->output, '.');
	int format =
		ending && strcmp(ending, ".pb") == 0 ? SM_RECORDING_PERF_PROTO : SM_RECORDING_PERF;
	if (request->format && !parse_choice(request->format, names, &format))
		return usage_error(request->command,
				   "there is no format '%s'; the formats are perf and perf-proto",
				   request->format);
	*ret = format;
	return EXIT_DONE;
}

static void print_counts(const char *output, const struct sm_rewrite_counts *counts)
{
	fprintf(stderr,
		"stackmill: wrote %s: %" PRIu64 " samples (%" PRIu64 " mapped), %" PRIu64
		" mmap, %" PRIu64 " comm, %" PRIu64 " fork and %" PRIu64
		" exit records; addresses %s\n",
		output, counts->samples, counts->mapped_samples, counts->mmaps, counts->comms,
		counts->forks, counts->exits, counts->remapped ? "remapped" : "not remapped");
}

int run_rewrite(int argc, char **argv, struct request *request)
{
	struct sm_rewrite_opts opts = { sizeof(opts), &request->convert, .min_mapped = -1 };
	const struct flag_group groups[] = {
		{ own_flags, &opts }, { output_flags, request }, RECORDING_FLAGS(request), { 0 }
	};
	TRY(parse_flags(request->command, argc, argv, groups));
	if (request->wants_help)
		return print_help(help);
	TRY(take_one_input(request, argc - optind, argv + optind));
	if (!request->output)
		return usage_error(request->command, "-o must say where the result goes");
	TRY(choose_format(request, &opts.format));
	TRY(check_output(request, true));
	if (opts.min_mapped < 0)
		opts.min_mapped = opts.remap ? 95 : 0;

	const char *path = output_path(request);
	struct sm_callbacks callbacks = console_callbacks(request->quiet);
	struct sm_rewrite_counts counts = { .size = sizeof(counts) };
	request->convert.callbacks = &callbacks;
	defer_interrupts(path);
	int status =
		library_error(sm_rewrite(request->inputs, path, STDOUT_FILENO, &opts, &counts));
	resume_interrupts();
	if (status == EXIT_DONE && !request->quiet)
		print_counts(path ? path : "standard output", &counts);
	return status;
}
