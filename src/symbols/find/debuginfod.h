/* Downloading files from the servers in $DEBUGINFOD_URLS. Any thread may ask, several at once. */
#pragma once

#include "base/error.h"

struct sm_debuginfod;

enum { SM_MOST_DOWNLOADS = 8 /* at once */ };

enum sm_download {
	SM_DOWNLOAD_EXECUTABLE,
	SM_DOWNLOAD_DEBUG_INFO,
};

/*
 * `ret` is NULL unless the variable is set. Nothing is loaded or asked yet. Downloads that this
 * thread makes itself report to `callbacks`, which may be NULL and must last.
 */
struct sm_error *sm_debuginfod_new(const struct sm_callbacks *callbacks,
				   struct sm_debuginfod **ret);

/* Accepts NULL. */
void sm_debuginfod_free(struct sm_debuginfod *debuginfod);

/* `ret` is the file's path in the client's cache, to free; or NULL. Cancelling makes it fail. */
struct sm_error *sm_debuginfod_fetch(struct sm_debuginfod *debuginfod, enum sm_download kind,
				     const char *build_id, char **ret);

/* Tells how many bytes have come. If the callback cancels, every download ends within a second. */
void sm_debuginfod_progress(struct sm_debuginfod *debuginfod, const struct sm_callbacks *callbacks);
struct sm_error *sm_debuginfod_check_cancelled(const struct sm_debuginfod *debuginfod);

/* Warns once if the servers could not be asked. Accepts NULL. */
struct sm_error *sm_debuginfod_warn(const struct sm_debuginfod *debuginfod,
				    const struct sm_callbacks *callbacks);
