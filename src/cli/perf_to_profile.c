#include "cli/cache_choice.h"
#include "cli/cli.h"
#include "cli/messages.h"
#include "cli/output.h"
#include <getopt.h>
#include <unistd.h>

static const char command[] = "perf_to_profile";

static const char help[] =
	"usage: stackmill perf_to_profile -i INPUT -o OUTPUT [-f] [-j]\n"
	"\n"
	"Converts a perf recording into an uncompressed pprof profile, with names.\n"
	"\n"
	"  -i INPUT    the recording\n"
	"  -o OUTPUT   the profile\n"
	"  -f          overwrite OUTPUT if it exists\n"
	"  -j          allow JIT mappings off page boundaries (they always are)\n"
	"\n"
	"example: with a link of this name on PATH, pprof opens recordings itself.\n"
	"  ln -s \"$(command -v stackmill)\" ~/.local/bin/perf_to_profile\n"
	"  pprof -http : perf.data\n";

int run_perf_to_profile(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, { 0 } };
	struct sm_input input = { 0 };
	struct request request = {
		.command = command,
		.inputs = &input,
		.input_count = 1,
		.quiet = true,
		.convert = { .size = sizeof(request.convert) },
		.write = { .size = sizeof(request.write), .uncompressed = true },
	};
	bool overwrite = false;
	choose_cache(&request.convert);

	for (int flag; (flag = getopt_long(argc, argv, ":i:o:fjh", options, NULL)) != -1;) {
		if (flag == 'i')
			input = input_from_path(optarg);
		else if (flag == 'o')
			request.output = optarg;
		else if (flag == 'f')
			overwrite = true;
		else if (flag == 'h')
			return print_help(help);
		else if (flag != 'j')
			return bad_flag(command, flag, argv);
	}
	if (optind < argc)
		return usage_error(command, "'%s' is not an option; the input goes after -i",
				   argv[optind]);
	if (!input.path || !request.output)
		return usage_error(command, "both -i and -o are needed");
	if (!overwrite && access(request.output, F_OK) == 0)
		return failure("%s already exists; -f overwrites it", request.output);
	int status = check_output(&request, true);
	return status == EXIT_DONE ? convert_and_write(&request) : status;
}
