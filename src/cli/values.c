#include "cli/values.h"

#include "cli/messages.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NANOSECONDS UINT64_C(1000000000)

void *grow_array(void *items, size_t count, size_t item_size)
{
	items = reallocarray(items, count + 1, item_size);
	if (!items)
		exit(failure("out of memory"));
	return items;
}

char *format_text(const char *format, ...)
{
	char *text;
	va_list args;
	va_start(args, format);
	int length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		exit(failure("out of memory"));
	return text;
}

/* Steps `text` over digits. */
static bool take_number(const char **text, uint64_t limit, uint64_t *ret)
{
	char *end;
	if (!isdigit((unsigned char)**text))
		return false;
	*ret = strtoull(*text, &end, 10);
	*text = end;
	return *ret <= limit;
}

static bool take_char(const char **text, char wanted)
{
	bool found = **text == wanted;
	*text += found;
	return found;
}

bool parse_number(const char *text, uint32_t *ret)
{
	uint64_t number = 0;
	bool valid = take_number(&text, UINT32_MAX, &number) && !*text;
	*ret = (uint32_t)number;
	return valid;
}

bool parse_ids(const char *text, struct sm_id_set *set)
{
	do {
		uint64_t first, last;
		text += strspn(text, " ");
		if (!take_number(&text, UINT32_MAX, &first))
			return false;
		last = first;
		if (take_char(&text, '-') &&
		    (!take_number(&text, UINT32_MAX, &last) || last < first))
			return false;
		struct sm_id_range *ranges =
			grow_array((void *)set->ranges, set->count, sizeof(*ranges));
		ranges[set->count++] = (struct sm_id_range){ (uint32_t)first, (uint32_t)last };
		set->ranges = ranges;
	} while (take_char(&text, ','));
	return !*text;
}

bool add_word(const char *word, const char *const **list)
{
	size_t count = 0;
	while (*list && (*list)[count])
		count++;
	const char **words = grow_array((void *)*list, count + 1, sizeof(*words));
	words[count] = word;
	words[count + 1] = NULL;
	*list = words;
	return *word;
}

bool parse_words(char *text, const char *const **list)
{
	/* Checked before it is cut up, because the caller quotes a bad value. */
	if (!*text || *text == ',' || text[strlen(text) - 1] == ',' || strstr(text, ",,"))
		return false;
	for (const char *word; (word = strsep(&text, ","));)
		add_word(word, list);
	return true;
}

/* Not strtod(): a double cannot hold every nanosecond of a long uptime. */
static bool take_time(const char **text, struct sm_time_bound *ret)
{
	*ret = (struct sm_time_bound){ SM_TIME_OPEN, 0 };
	if (!**text || **text == ',')
		return true;
	ret->base = take_char(text, '+') ? SM_TIME_FROM_START : SM_TIME_RECORDED;
	bool only_fraction = (*text)[0] == '.' && isdigit((unsigned char)(*text)[1]);
	if (!only_fraction && !take_number(text, UINT64_MAX / NANOSECONDS - 1, &ret->nanoseconds))
		return false;
	ret->nanoseconds *= NANOSECONDS;
	if (take_char(text, '.'))
		for (uint64_t unit = NANOSECONDS / 10; isdigit((unsigned char)**text); unit /= 10)
			ret->nanoseconds += unit * (uint64_t)(*(*text)++ - '0');
	return true;
}

bool parse_time_range(const char *text, struct sm_time_bound *from, struct sm_time_bound *to)
{
	if (!take_time(&text, from) || !take_char(&text, ',') || !take_time(&text, to) || *text)
		return false;
	return from->base != to->base || from->nanoseconds <= to->nanoseconds;
}

bool parse_dump(const char *text, uint32_t *number, struct sm_time_bound *time)
{
	enum { MOST_DUMPS = 999999 };
	*number = 0;
	*time = (struct sm_time_bound){ SM_TIME_OPEN, 0 };
	if (strpbrk(text, "+."))
		return take_time(&text, time) && !*text;
	uint64_t whole;
	if (!take_number(&text, INT64_MAX, &whole) || *text || !whole)
		return false;
	if (whole > MOST_DUMPS)
		*time = (struct sm_time_bound){ SM_TIME_RECORDED, whole };
	else
		*number = (uint32_t)whole;
	return true;
}

bool parse_choice(const char *text, const char *const *choices, int *ret)
{
	for (*ret = 0; choices[*ret]; ++*ret)
		if (strcmp(choices[*ret], text) == 0)
			return true;
	return false;
}
