/* From gathered files to a zip with a manifest. The order in which they came does not show. */
#pragma once

#include "base/sink.h"
#include "output/archive/gatherer.h"

/* What a recording needs besides its files. Either may be NULL. */
struct sm_archive_notes {
	const char *const *build_ids;
	const char *lack;
};

/* Gives the number of bytes that were written. */
struct sm_error *sm_write_archive(struct sm_gatherer *gathered, struct sm_archive_notes notes,
				  struct sm_sink *sink, uint64_t *ret);
