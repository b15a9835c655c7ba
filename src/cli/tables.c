#include "cli/tables.h"

#include "cli/cli.h"
#include "cli/messages.h"
#include "cli/values.h"

#include <unistd.h>

bool set_json(void *field, char *value)
{
	(void)value;
	*(enum sm_style *)field = SM_STYLE_JSON;
	return true;
}

static bool set_csv(void *field, char *value)
{
	(void)value;
	*(enum sm_style *)field = SM_STYLE_CSV;
	return true;
}

static bool set_grouping(void *field, char *value)
{
	return parse_choice(
		value,
		(const char *[]){ "function", "file", "line", "binary", "thread", "address", NULL },
		field);
}

static bool set_order(void *field, char *value)
{
	int choice;
	bool is_valid = parse_choice(value, (const char *[]){ "self", "total", NULL }, &choice);
	*(bool *)field = choice;
	return is_valid;
}

const struct flag style_flags[] = {
	{ "json", set_json, TABLE(style) },
	{ "csv", set_csv, TABLE(style) },
	{ 0 },
};

const struct flag ranking_flags[] = {
	{ "by", set_grouping, TABLE(by), "function, file, line, binary, thread or address" },
	{ "sort", set_order, TABLE(sorts_by_total), "self or total" },
	{ "limit", set_number, TABLE(limit), "a number of rows", 'n' },
	{ 0 },
};

struct winsize terminal_size(void)
{
	struct winsize size = { 0 };
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return size;
}

void settle_table(const struct request *request, struct sm_table_opts *opts)
{
	enum { USUAL_ROWS = 30, LINES_AROUND = 6 };
	struct winsize size = terminal_size();
	opts->width = size.ws_col;
	opts->event = request->write.event;
	opts->weight = request->write.weight;
	if (opts->limit == NO_LIMIT_GIVEN)
		opts->limit = opts->style != SM_STYLE_TABLE ? 0
			      : size.ws_row > 2 * LINES_AROUND
				      ? (uint32_t)size.ws_row - LINES_AROUND
				      : USUAL_ROWS;
}

int convert_and_print(const struct request *request, table_printer *print,
		      const struct sm_table_opts *opts)
{
	struct sm_profile *profile;
	TRY(convert_request(request, &profile));
	int status = library_error(print(profile, STDOUT_FILENO, opts));
	status = status == EXIT_DONE ? status_after(profile) : status;
	sm_profile_free(profile);
	return status;
}
