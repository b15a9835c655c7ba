/* Reading the values of flags. Each parser returns false if the text is malformed. */
#pragma once

#include <stackmill/stackmill.h>

/* Makes room for one more item, or ends the program. */
void *grow_array(void *items, size_t count, size_t item_size);

/* Gives a string to free, or ends the program. */
__attribute__((format(printf, 1, 2))) char *format_text(const char *format, ...);

bool parse_number(const char *text, uint32_t *ret);

/* "1,5-7". Adds to `set`, whose ranges the caller frees. */
bool parse_ids(const char *text, struct sm_id_set *set);

/* Adds to a NULL-terminated `list` that the caller frees. */
bool add_word(const char *word, const char *const **list);

/* "a,b". Cuts `text` up, and adds each word. */
bool parse_words(char *text, const char *const **list);

/* "FROM,TO", each empty, SECONDS or +SECONDS. */
bool parse_time_range(const char *text, struct sm_time_bound *from, struct sm_time_bound *to);

/* A dump's number or its time, which is SECONDS with a point, +SECONDS, or nanoseconds. */
bool parse_dump(const char *text, uint32_t *number, struct sm_time_bound *time);

/* One of the NULL-terminated `choices`, by position. */
bool parse_choice(const char *text, const char *const *choices, int *ret);
