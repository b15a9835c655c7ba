/* Reading a command line by tables of flags, which commands can share. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct flag {
	const char *name; /* NULL ends a table */
	/* Stores the value, and returns whether it is well formed. */
	bool (*set)(void *field, char *value);
	size_t field;	     /* its offset in the group's target */
	const char *expects; /* for the message about a bad value; NULL if it takes none */
	char letter;
};

struct flag_group {
	const struct flag *flags; /* NULL ends a list of groups */
	void *target;
};

/* Returns the exit status. The operands are then those from argv[optind] on. */
int parse_flags(const char *command, int argc, char **argv, const struct flag_group *groups);

/* The same, but flags end at the first operand: the rest is another program's command line. */
int parse_leading_flags(const char *command, int argc, char **argv,
			const struct flag_group *groups);

/* Says what is wrong after getopt_long() has returned '?' or ':'. */
int bad_flag(const char *command, int result, char **argv);

/* The common setters, by the type of their field. The caller frees sets and lists. */
bool set_switch(void *field, char *value);     /* bool */
bool set_text(void *field, char *value);       /* const char * */
bool set_number(void *field, char *value);     /* uint32_t */
bool set_percentage(void *field, char *value); /* double */
bool set_ids(void *field, char *value);	       /* struct sm_id_set */
bool set_word(void *field, char *value);       /* a list of strings, to which it adds one */
bool set_words(void *field, char *value);      /* the same, for "a,b" */
