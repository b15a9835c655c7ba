#include "cli/output.h"

#include "cli/cli.h"
#include "cli/interrupt.h"
#include "cli/messages.h"
#include "cli/values.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_stdout(const char *path)
{
	return strcmp(path, "-") == 0;
}

const char *output_path(const struct request *request)
{
	return !request->output || is_stdout(request->output) ? NULL : request->output;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool leads_to(const char *path, const struct stat *file)
{
	struct stat status;
	return path && stat(path, &status) == 0 && same_file(&status, file);
}

static bool is_input(const struct request *request, const char *path)
{
	struct stat output, folder = { 0 }, input;
	char real[PATH_MAX];
	if ((is_stdout(path) ? fstat(STDOUT_FILENO, &output) : stat(path, &output)) ||
	    !S_ISREG(output.st_mode))
		return false;
	/* The files of a `perf record --threads` folder are inputs too. */
	if (realpath(path, real) && strncmp(strrchr(real, '/'), "/data", 5) == 0)
		stat(dirname(real), &folder);
	if (leads_to(request->convert.kallsyms, &output) ||
	    leads_to(request->convert.vmlinux, &output))
		return true;
	for (const char *const *list = request->lists; list && *list; list++)
		if (leads_to(*list, &output))
			return true;
	for (size_t i = 0; i < request->input_count; i++) {
		const struct sm_input *source = &request->inputs[i];
		if ((source->kind == SM_INPUT_FD ? fstat(source->fd, &input)
						 : stat(source->path, &input)) == 0 &&
		    (same_file(&input, &output) || same_file(&input, &folder)))
			return true;
	}
	return false;
}

static int refuse_input(const char *path)
{
	return failure("%s is also an input, and is not overwritten; choose another output",
		       is_stdout(path) ? "standard output" : path);
}

int check_output(const struct request *request, bool is_binary)
{
	if (is_input(request, request->output))
		return refuse_input(request->output);
	if (!is_stdout(request->output))
		return EXIT_DONE;
	if (request->convert.split)
		return usage_error(request->command,
				   "--split writes a folder, so it cannot go to standard output");
	if (is_binary && isatty(STDOUT_FILENO))
		return usage_error(
			request->command,
			"this format is binary, and standard output is a terminal; give -o FILE");
	return EXIT_DONE;
}

static int write_file(const struct sm_profile *profile, const char *path,
		      const struct sm_write_opts *opts)
{
	if (is_stdout(path))
		return library_error(sm_profile_write_fd(profile, STDOUT_FILENO, opts));
	defer_interrupts(path);
	int result = library_error(sm_profile_write(profile, path, opts));
	resume_interrupts();
	return result;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(a, b);
}

void make_file_name(const char *text, char *ret, size_t size)
{
	snprintf(ret, size, "%s", *text ? text : "unknown");
	for (char *at = ret; *at; at++)
		if (!isalnum((unsigned char)*at) && (at == ret || !strchr("-+.", *at)))
			*at = '_';
}

/* FOLDER/NAME.PID[.HEAP.DUMP].ENDING, with one more number if that is taken. `taken` owns it. */
static const char *path_of_part(const struct request *request, const struct sm_part_info *part,
				void **taken)
{
	char name[64], heap[64], dump[sizeof(heap) + 16] = "";
	const char *process = part->process_name;
	make_file_name(*process == '/' ? strrchr(process, '/') + 1 : process, name, sizeof(name));
	make_file_name(part->heap, heap, sizeof(heap));
	if (part->dump)
		snprintf(dump, sizeof(dump), ".%s.%" PRIu32, heap, part->dump);

	for (unsigned number = 1;; number++) {
		char *path, suffix[16] = "";
		if (number > 1)
			snprintf(suffix, sizeof(suffix), ".%u", number);
		if (asprintf(&path, "%s/%s.%" PRId32 "%s%s%s", request->output, name,
			     (int32_t)part->pid, dump, suffix,
			     sm_format_info(request->write.format)->endings[0]) < 0)
			return NULL;
		char **node = tsearch(path, taken, compare_paths);
		if (node && *node == path)
			return path;
		free(path);
		if (!node)
			return NULL;
	}
}

int write_part_to(const struct request *request, const struct sm_profile *profile, size_t index,
		  const char *path)
{
	if (!path)
		return failure("out of memory");
	if (is_input(request, path))
		return refuse_input(path);
	struct sm_profile *part;
	int status = library_error(sm_profile_extract_part(profile, index, &part));
	if (status != EXIT_DONE)
		return status;
	status = write_file(part, path, &request->write);
	sm_profile_free(part);
	return status;
}

static int write_part(const struct request *request, const struct sm_profile *profile, size_t index,
		      void **taken)
{
	struct sm_part_info info = { .size = sizeof(info) };
	int status = library_error(sm_profile_part_info(profile, index, &info));
	return status == EXIT_DONE
		       ? write_part_to(request, profile, index, path_of_part(request, &info, taken))
		       : status;
}

/* A part has only the values of its own kind, so the other kinds could not show `event`. */
static unsigned kinds_with(const char *event)
{
	static const char *const views[] = { "alloc_objects", "alloc_space", "objects", "space",
					     NULL };
	int view;
	if (!parse_choice(event, views, &view))
		return SM_PROFILE_CPU;
	return SM_PROFILE_NATIVE_HEAP | (strncmp(event, "alloc_", 6) ? SM_PROFILE_JAVA_HEAP : 0);
}

static int write_parts(const struct request *request, const struct sm_profile *profile)
{
	if (mkdir(request->output, 0777) && errno != EEXIST)
		return failure("%s: cannot create the folder: %s", request->output,
			       strerror(errno));
	void *taken = NULL;
	int status = EXIT_DONE;
	for (size_t i = 0; i < sm_profile_part_count(profile) && status == EXIT_DONE; i++)
		status = write_part(request, profile, i, &taken);
	tdestroy(taken, free);
	return status;
}

int write_output(const struct request *request, const struct sm_profile *profile)
{
	struct sm_callbacks callbacks = console_callbacks(request->quiet);
	struct request writing = *request;
	writing.write.callbacks = &callbacks;
	/* A bar would be drawn into the data. */
	if (is_stdout(request->output))
		callbacks.progress = NULL;
	return request->convert.split ? write_parts(&writing, profile)
				      : write_file(profile, request->output, &writing.write);
}

int convert_and_write(struct request *request)
{
	struct sm_convert_opts *convert = &request->convert;
	TRY(library_error(sm_prepare_for_format(request->write.format, convert)));
	if (convert->split && request->write.event)
		convert->kinds = kinds_with(request->write.event);

	struct sm_profile *profile;
	TRY(convert_request(request, &profile));
	int status = write_output(request, profile);
	if (status == EXIT_DONE && !request->quiet)
		print_summary(profile, convert->symbols != SM_SYMBOLS_NONE,
			      is_stdout(request->output) ? "standard output" : request->output,
			      convert->split ? (long)sm_profile_part_count(profile) : -1);
	status = status == EXIT_DONE ? status_after(profile) : status;
	sm_profile_free(profile);
	return status;
}
