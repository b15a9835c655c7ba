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

int run_convert(int argc, char **argv);
int run_report_sample(int argc, char **argv);
int run_perf_to_profile(int argc, char **argv);
int run_traceconv(int argc, char **argv);
