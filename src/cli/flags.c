#include "cli/flags.h"

#include "cli/cli.h"
#include "cli/messages.h"
#include "cli/values.h"
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FLAGS = 64, FIRST_LONG_FLAG = 256 };

/* All of a command's groups, in the form that getopt_long() takes. */
struct table {
	const struct flag *flags[MOST_FLAGS];
	void *fields[MOST_FLAGS];
	struct option options[MOST_FLAGS + 1];
	char letters[2 * MOST_FLAGS + 3];
};

static void fill_table(const struct flag_group *groups, const char *mode, struct table *table)
{
	char *letter = stpcpy(table->letters, mode);
	int count = 0;
	for (const struct flag_group *group = groups; group->flags; group++) {
		for (const struct flag *flag = group->flags; flag->name && count < MOST_FLAGS;
		     flag++, count++) {
			table->flags[count] = flag;
			table->fields[count] = (char *)group->target + flag->field;
			table->options[count] = (struct option){
				flag->name, flag->expects ? required_argument : no_argument, NULL,
				flag->letter ? flag->letter : FIRST_LONG_FLAG + count
			};
			if (flag->letter)
				*letter++ = flag->letter;
			if (flag->letter && flag->expects)
				*letter++ = ':';
		}
	}
}

static int parse(const char *command, int argc, char **argv, const struct flag_group *groups,
		 const char *mode)
{
	struct table table = { 0 };
	fill_table(groups, mode, &table);
	for (int found;
	     (found = getopt_long(argc, argv, table.letters, table.options, NULL)) != -1;) {
		if (found == '?' || found == ':')
			return bad_flag(command, found, argv);
		size_t at = 0;
		while (table.options[at].val != found)
			at++;
		const struct flag *flag = table.flags[at];
		if (!flag->set(table.fields[at], optarg))
			return usage_error(command, "--%s expects %s, not '%s'", flag->name,
					   flag->expects, optarg);
	}
	return EXIT_DONE;
}

int parse_flags(const char *command, int argc, char **argv, const struct flag_group *groups)
{
	return parse(command, argc, argv, groups, ":");
}

int parse_leading_flags(const char *command, int argc, char **argv, const struct flag_group *groups)
{
	return parse(command, argc, argv, groups, "+:");
}

int bad_flag(const char *command, int result, char **argv)
{
	const char *given = argv[optind - 1];
	if (result == ':')
		return usage_error(command, "%s needs a value", given);
	if (optopt > 0 && optopt < FIRST_LONG_FLAG && strncmp(given, "--", 2) != 0)
		return usage_error(command, "there is no option -%c", optopt);
	return usage_error(command, "there is no option %s", given);
}

bool set_switch(void *field, char *value)
{
	(void)value;
	return *(bool *)field = true;
}

bool set_text(void *field, char *value)
{
	*(const char **)field = value;
	return *value;
}

bool set_number(void *field, char *value)
{
	return parse_number(value, field);
}

bool set_percentage(void *field, char *value)
{
	char *end;
	double number = *(double *)field = strtod(value, &end);
	return end != value && (!*end || strcmp(end, "%") == 0) && number >= 0;
}

bool set_ids(void *field, char *value)
{
	return parse_ids(value, field);
}

bool set_word(void *field, char *value)
{
	return add_word(value, field);
}

bool set_words(void *field, char *value)
{
	return parse_words(value, field);
}
