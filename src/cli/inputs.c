#include "cli/inputs.h"

#include "cli/cli.h"
#include "cli/interrupt.h"
#include "cli/messages.h"
#include "cli/values.h"
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct sm_input input_from_path(const char *path)
{
	if (strcmp(path, "-") != 0)
		return (struct sm_input){ .size = sizeof(struct sm_input), .path = path };
	return (struct sm_input){ .size = sizeof(struct sm_input),
				  .path = "standard input",
				  .kind = SM_INPUT_FD,
				  .fd = STDIN_FILENO };
}

void free_inputs(struct request *request)
{
	for (size_t i = 0; i < request->input_count; i++) {
		for (const char *const *label = request->inputs[i].labels; label && *label; label++)
			free((void *)*label);
		free((void *)request->inputs[i].labels);
		free((void *)request->inputs[i].path);
	}
	free(request->inputs);
	request->inputs = NULL;
	request->input_count = 0;
}

/* `labels` are separated by tabs. */
static int add_input(struct request *request, const char *path, const char *labels)
{
	struct sm_input input = input_from_path(path);
	if (input.kind == SM_INPUT_FD && request->has_stdin)
		return usage_error(request->command, "standard input can be read only once");
	if (input.kind == SM_INPUT_FD && isatty(STDIN_FILENO))
		return usage_error(
			request->command,
			"standard input is a terminal; pipe a recording into it, as from `perf record -o -`");
	if (input.kind == SM_INPUT_FD) {
		request->has_stdin = true;
		end_input_on_interrupt();
	}
	input.path = format_text("%s", input.path);
	for (size_t length; *(labels += strspn(labels, "\t ")); labels += length) {
		length = strcspn(labels, "\t");
		add_word(format_text("%.*s", (int)length, labels), &input.labels);
	}
	if (request->labels_inputs)
		add_word(format_text("input=%s", path), &input.labels);
	request->inputs = grow_array(request->inputs, request->input_count, sizeof(input));
	request->inputs[request->input_count++] = input;
	return EXIT_DONE;
}

/* A folder from `perf record --threads` is one recording. */
static bool holds_inputs(const char *path)
{
	struct stat status;
	char *header = format_text("%s/data", path);
	bool is_recording = stat(header, &status) == 0 && !S_ISDIR(status.st_mode);
	free(header);
	return !is_recording && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Hidden files are passed over, and so is the mark that Hadoop leaves in a finished folder. */
static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && strcmp(entry->d_name, "_SUCCESS") != 0;
}

static int add_path(struct request *request, const char *path, const char *labels)
{
	if (!holds_inputs(path))
		return add_input(request, path, labels);
	struct dirent **entries;
	int count = scandir(path, &entries, is_visible, alphasort), status = EXIT_DONE;
	if (count < 0)
		return failure("%s: cannot list the folder: %s", path, strerror(errno));
	for (int i = 0; i < count; i++) {
		char *child = format_text("%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/",
					  entries[i]->d_name);
		struct stat link;
		/* A link to a folder could count its files twice, or for ever. */
		if (status == EXIT_DONE &&
		    !(lstat(child, &link) == 0 && S_ISLNK(link.st_mode) && holds_inputs(child)))
			status = add_path(request, child, labels);
		free(child);
		free(entries[i]);
	}
	free(entries);
	return status;
}

static int add_listed(struct request *request, const char *list, size_t number, char *line)
{
	line += strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
	line += strspn(line, " \t");
	for (size_t end = strlen(line); end && strchr(" \t", line[end - 1]);)
		line[--end] = '\0';
	if (!*line || *line == '#')
		return EXIT_DONE;
	char *path = strsep(&line, "\t");
	for (const char *label = line; label && *(label += strspn(label, "\t "));
	     label += strcspn(label, "\t"))
		if (*label == '=' || label[strcspn(label, "=\t")] != '=')
			return failure("%s: line %zu: after a tab come labels, as KEY=VALUE", list,
				       number);
	return add_path(request, path, line ? line : "");
}

static int add_list(struct request *request, const char *list)
{
	FILE *file = fopen(list, "re");
	if (!file)
		return failure("%s: cannot open: %s", list, strerror(errno));
	char *text = NULL;
	size_t room = 0, number = 0;
	int status = EXIT_DONE;
	for (ssize_t length; status == EXIT_DONE && (length = getline(&text, &room, file)) >= 0;) {
		number++;
		if (strlen(text) != (size_t)length)
			status = failure(
				"%s: line %zu has a NUL byte; a list is UTF-8 text, with a path on each line",
				list, number);
		for (char *rest = text, *line;
		     status == EXIT_DONE && (line = strsep(&rest, "\r\n"));)
			status = add_listed(request, list, number, line);
	}
	if (status == EXIT_DONE && !feof(file))
		status = failure("%s: cannot read: %s", list, strerror(errno));
	free(text);
	fclose(file);
	add_word(list, &request->lists);
	return status;
}

int take_inputs(struct request *request, int count, char **operands)
{
	if (!count)
		return add_input(request, "perf.data", "");
	for (int i = 0; i < count; i++)
		TRY(operands[i][0] == '@' ? add_list(request, operands[i] + 1)
					  : add_path(request, operands[i], ""));
	return request->input_count ? EXIT_DONE : failure("%s: it holds no inputs", operands[0]);
}

int take_one_input(struct request *request, int count, char **operands)
{
	if (count > 1)
		return usage_error(request->command, "it takes one input, and '%s' is a second",
				   operands[1]);
	return add_input(request, count ? operands[0] : "perf.data", "");
}
