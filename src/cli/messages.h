/* All that the program says on standard error: errors, warnings, progress and the summary. */
#pragma once

#include <stackmill/stackmill.h>

/* These return the exit status that goes with them. */
int print_help(const char *text);
__attribute__((format(printf, 2, 3))) int usage_error(const char *command, const char *format, ...);
__attribute__((format(printf, 1, 2))) int failure(const char *format, ...);
int library_error(struct sm_error *err); /* frees it; NULL is success */

void notice(const char *text);

/* From now on the summary's cures are not perf's flags, and each warning is given only once. */
void speak_for_own_recorder(void);

/* Callbacks that print warnings and, unless `quiet`, draw a progress bar on a terminal. */
struct sm_callbacks console_callbacks(bool quiet);

/* `parts` is the number of files in the folder `output`, or -1 if that is a single file. */
void print_summary(const struct sm_profile *profile, bool named, const char *output, long parts);
