#include "cli/record_output.h"

#include "cli/cli.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/values.h"
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NANOSECONDS UINT64_C(1000000000)

static bool asks_for_recording(const struct destination *destination)
{
	const struct request *request = destination->request;
	const char *ending = request->output ? strrchr(request->output, '.') : NULL;
	return request->format ? strcmp(request->format, "perf") == 0
			       : !destination->interval && ending && strcmp(ending, ".data") == 0;
}

static int choose_format(struct destination *destination)
{
	struct request *request = destination->request;
	destination->is_recording = asks_for_recording(destination);
	if (!request->output && destination->interval)
		request->output = "profiles";
	else if (!request->output && destination->is_recording)
		request->output = "perf.data";
	else if (!request->output && !request->format)
		request->output = "flame.html";
	if (destination->is_recording)
		return request->convert.focus || request->convert.ignore
			       ? usage_error(
					 request->command,
					 "--focus and --ignore need names, which a perf.data lacks")
			       : EXIT_DONE;
	/* As with --split, the name of a folder says nothing of the format. */
	request->convert.split = destination->interval;
	TRY(choose_output(request));
	request->convert.split = false;
	return library_error(sm_prepare_for_format(request->write.format, &request->convert));
}

static int check_folder(const char *folder)
{
	char *inside = format_text("%s/.", folder);
	int status = access(inside, W_OK)
			     ? failure("%s: cannot write there: %s", folder, strerror(errno))
			     : EXIT_DONE;
	free(inside);
	return status;
}

static int check_file(const char *path)
{
	struct stat status;
	if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || !status.st_size)) {
		errno = EISDIR;
		return S_ISDIR(status.st_mode) || access(path, W_OK)
			       ? failure("%s: cannot write: %s", path, strerror(errno))
			       : EXIT_DONE;
	}
	char *copy = format_text("%s", path);
	int result = check_folder(dirname(copy));
	free(copy);
	return result;
}

int prepare_destination(struct destination *destination)
{
	struct request *request = destination->request;
	TRY(choose_format(destination));
	const char *path = output_path(request);
	if (!path && destination->interval)
		return usage_error(request->command,
				   "--every writes a folder, so it cannot go to standard output");
	TRY(check_output(request, destination->is_recording || is_binary_format(&request->write)));
	if (!destination->interval)
		return path ? check_file(path) : EXIT_DONE;
	if (mkdir(path, 0777) && errno != EEXIST)
		return failure("%s: cannot create the folder: %s", path, strerror(errno));
	return check_folder(path);
}

static int write_recording(const struct request *request, struct sm_recorder *recorder,
			   const char *path)
{
	struct sm_rewrite_counts counts = { .size = sizeof(counts) };
	TRY(library_error(sm_recorder_write(recorder, path, STDOUT_FILENO, &counts)));
	if (!request->quiet)
		fprintf(stderr, "stackmill: wrote %s: %" PRIu64 " samples\n",
			path ? path : "standard output", counts.samples);
	return EXIT_DONE;
}

static int write_profile(const struct request *request, struct sm_recorder *recorder,
			 const char *path)
{
	struct sm_profile *profile;
	TRY(library_error(sm_recorder_read(recorder, &profile)));
	int status =
		library_error(path ? sm_profile_write(profile, path, &request->write)
				   : sm_profile_write_fd(profile, STDOUT_FILENO, &request->write));
	if (status == EXIT_DONE && !request->quiet)
		print_summary(profile, request->convert.symbols != SM_SYMBOLS_NONE,
			      path ? path : "standard output", -1);
	sm_profile_free(profile);
	return status;
}

/* Named after its start in UTC, so that files sort by time, also those of several runs. */
static char *path_of_interval(const struct destination *destination, uint64_t start)
{
	const struct request *request = destination->request;
	time_t seconds = (time_t)(start / NANOSECONDS);
	struct tm parts;
	char stamp[32];
	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%S", gmtime_r(&seconds, &parts));
	return format_text(
		"%s/%s.%03" PRIu64 "Z%s", request->output, stamp, start % NANOSECONDS / 1000000,
		destination->is_recording ? ".data"
					  : sm_format_info(request->write.format)->endings[0]);
}

int write_intervals(const struct destination *destination, struct sm_recorder *recorder)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	uint64_t start = (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
	for (; !sm_recorder_is_done(recorder); start += destination->interval) {
		char *own = destination->interval ? path_of_interval(destination, start) : NULL;
		int status = (destination->is_recording ? write_recording : write_profile)(
			destination->request, recorder,
			own ? own : output_path(destination->request));
		free(own);
		TRY(status);
		if (!sm_recorder_is_done(recorder))
			malloc_trim(0); /* naming takes far more than the wait for the next time */
	}
	return EXIT_DONE;
}
