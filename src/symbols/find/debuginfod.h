/* Downloading files from the servers in $DEBUGINFOD_URLS. Threads may share a client. */
#pragma once

#include "base/error.h"

struct sm_debuginfod;

enum sm_download {
	SM_DOWNLOAD_EXECUTABLE,
	SM_DOWNLOAD_DEBUG_INFO,
};

/* `ret` is NULL unless the variable is set. Nothing is loaded or asked yet. */
struct sm_error *sm_debuginfod_new(struct sm_debuginfod **ret);

/* Accepts NULL. */
void sm_debuginfod_free(struct sm_debuginfod *debuginfod);

/* The file's path in the client's cache, to free; or NULL. */
char *sm_debuginfod_fetch(struct sm_debuginfod *debuginfod, enum sm_download kind,
			  const char *build_id);

/* Warns once if the servers could not be asked. Accepts NULL. */
struct sm_error *sm_debuginfod_warn(const struct sm_debuginfod *debuginfod,
				    const struct sm_callbacks *callbacks);
