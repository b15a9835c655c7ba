/*
 * Runs each job that suits an input again and again, and fails each of its allocations and writes
 * in turn. It must end in the right output or in a clean error. LeakSanitizer looks for leaks.
 *
 * usage: sweep [-d|-1] INPUT THREADS KALLSYMS [MAPPING]     in a folder where it can make "out/"
 * -d adds the jobs that make a database: SQLite allocates thousands of times, whatever the input.
 * -1 runs the first job alone, for an input whose binaries are what is under test.
 * Prints each job with the numbers of allocations and writes that it failed.
 */
#include "base/file.h"
#include "faults.h"
#include "jobs.h"
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define FOLDER "out"
#define OUTPUT FOLDER "/output"
#define OLDER "an older output"

struct outcome {
	struct sm_error *error;
	const char *victim; /* whose call failed */
	struct sm_bytes output;
	bool used_descriptor, left_a_file, left_a_descriptor;
};

static void free_outcome(struct outcome *outcome)
{
	sm_error_free(outcome->error);
	sm_vec_free(&outcome->output);
}

static int open_descriptors(void)
{
	int count = 0;
	for (int fd = 0; fd < 64; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

static struct outcome attempt(const struct job *job, struct job_context *context, enum fault kind,
			      long spared)
{
	if (mkdir(FOLDER, 0700) || (context->fd = open(OUTPUT, O_RDWR | O_CREAT, 0600)) < 0 ||
	    dprintf(context->fd, OLDER) < 0)
		err(1, OUTPUT);
	struct outcome outcome = { 0 };
	int descriptors = open_descriptors();
	plan_fault(kind, spared);
	outcome.error = job->run(context, job->variant);
	outcome.victim = take_fault();

	outcome.left_a_descriptor = open_descriptors() != descriptors;
	outcome.used_descriptor = lseek(context->fd, 0, SEEK_CUR) != strlen(OLDER);
	if (close(context->fd) || sm_read_file(OUTPUT, &outcome.output) || unlink(OUTPUT))
		err(1, OUTPUT);
	outcome.left_a_file = rmdir(FOLDER) != 0;
	return outcome;
}

static bool holds(const struct sm_bytes *output, const void *data, size_t size)
{
	return output->count == size && memcmp(output->items, data, size) == 0;
}

/* They do not tell a lack of memory from damage, which costs a binary its names and no more. */
static bool is_in_elfutils(const char *file)
{
	return sm_starts_with(sm_base_name(file), "libelf") ||
	       sm_starts_with(sm_base_name(file), "libdw");
}

static const char *flaw_of(const struct outcome *outcome, const struct outcome *right,
			   enum fault kind)
{
	if (outcome->left_a_file || outcome->left_a_descriptor)
		return "a file or a descriptor is left";
	if (!outcome->error)
		return holds(&outcome->output, right->output.items, right->output.count) ||
				       is_in_elfutils(outcome->victim)
			       ? NULL
			       : "the output is wrong";
	if (!right->used_descriptor && !holds(&outcome->output, OLDER, strlen(OLDER)))
		return "the older output was harmed";
	enum sm_error_code expected = kind == FAULT_WRITE ? SM_ERROR_SYSTEM : SM_ERROR_NO_MEMORY;
	return sm_error_code(outcome->error) == expected ? NULL : sm_error_message(outcome->error);
}

static long sweep(const struct job *job, struct job_context *context, const struct outcome *right,
		  enum fault kind)
{
	for (long spared = 0;; spared++) {
		SM_GUARD(free_outcome) struct outcome outcome = attempt(job, context, kind, spared);
		if (!outcome.victim)
			return spared;
		const char *flaw = flaw_of(&outcome, right, kind);
		if (flaw) {
			print_fault();
			errx(1, "%s: after %s %ld failed: %s", job->name,
			     kind == FAULT_WRITE ? "write" : "allocation", spared, flaw);
		}
	}
}

int main(int argc, char **argv)
{
	bool with_databases = argc > 1 && strcmp(argv[1], "-d") == 0;
	bool first_alone = argc > 1 && strcmp(argv[1], "-1") == 0;
	argv += with_databases + first_alone;
	if (argc - with_databases - first_alone < 4)
		errx(2, "usage: sweep [-d|-1] INPUT THREADS KALLSYMS [MAPPING]");
	struct job_context context = {
		{ sizeof(context.input), argv[1] },
		{ sizeof(context.opts), .threads = (unsigned)strtoul(argv[2], NULL, 10),
		  .cache_dir = "cache", .kallsyms = argv[3],
		  .proguard_mappings = (const char *const *)argv + 4 },
		.path = OUTPUT,
	};
	struct sm_profile *profile;
	struct sm_error *error = convert_in_detail(&context, &profile);
	if (error)
		errx(1, "%s", sm_error_message(error));
	context.profile = profile;

	for (const struct job *job = jobs; job->name; job++) {
		if ((job->makes_database && !with_databases) || (first_alone && job != jobs))
			continue;
		SM_GUARD(free_outcome)
		struct outcome right = attempt(job, &context, FAULT_ALLOCATION, -1);
		if (right.error)
			continue;
		long allocations = sweep(job, &context, &right, FAULT_ALLOCATION);
		printf("%s %ld %ld\n", job->name, allocations,
		       sweep(job, &context, &right, FAULT_WRITE));
	}
	sm_profile_free(profile);
	return 0;
}
