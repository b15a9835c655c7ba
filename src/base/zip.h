/* Letting libzip read and write through our sources, which may be memory or have no name. */
#pragma once

#include "base/source.h"
#include <zip.h>

/* For one thread at a time. It starts as { name }, and must not move. */
struct sm_zip {
	const char *name;
	zip_t *handle;
	struct sm_error *failure; /* of a source, which libzip cannot pass on */
};

/* The sources must be seekable, and outlive the zip. */
struct sm_error *sm_zip_open(struct sm_zip *zip, struct sm_source *source);
struct sm_error *sm_zip_create(struct sm_zip *zip, struct sm_source *temporary);

/* Adds a stretch of `source` as it is. sm_zip_finish() reads it. */
struct sm_error *sm_zip_add(struct sm_zip *zip, const char *member, struct sm_source *source,
			    uint64_t start, uint64_t size);
struct sm_error *sm_zip_finish(struct sm_zip *zip);

/*
 * Ours for one of libzip's in reading. Clear errno before the call that failed: only that tells a
 * lack of memory from damage. `member` may be NULL.
 */
struct sm_error *sm_zip_error(struct sm_zip *zip, const char *member, zip_error_t *error);

void sm_zip_close(struct sm_zip *zip);
