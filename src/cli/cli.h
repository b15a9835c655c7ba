/* The commands. Each takes its own name as argv[0], and returns the exit status. */
#pragma once

enum exit_status {
	EXIT_DONE = 0,
	EXIT_FAILED = 1,
	EXIT_USAGE = 2,
};

/* Returns from the calling function unless `call` gives EXIT_DONE. */
#define TRY(call)                         \
	do {                              \
		int status_ = (call);     \
		if (status_ != EXIT_DONE) \
			return status_;   \
	} while (0)

/* `request` is a new one, which the caller frees. */
struct request;
typedef int command_function(int argc, char **argv, struct request *request);

command_function run_annotate;
command_function run_convert, run_top, run_diff, run_info, run_query, run_rewrite;
command_function run_cache;
command_function run_archive;

command_function run_record;

/* These have the flags of other tools. */
int run_report_sample(int argc, char **argv);
int run_perf_to_profile(int argc, char **argv);
int run_traceconv(int argc, char **argv);
