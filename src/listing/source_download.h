/* Downloading source files from the servers in $DEBUGINFOD_URLS. */
#pragma once

#include "base/error.h"

/* All zeros is a new one. The library is loaded at the first request. */
struct sm_source_downloader {
	void *library;
	struct debuginfod_client *client;
	bool has_given_up; /* so that only one request waits for a dead server */
};

void sm_source_downloader_free(struct sm_source_downloader *downloader);

/* The file's path in the client's cache, to free; or NULL. */
char *sm_download_source(struct sm_source_downloader *downloader, const char *build_id,
			 const char *path);
