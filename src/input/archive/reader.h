/*
 * What `stackmill archive` writes: a zip of a recording, its side files and a manifest.
 *
 * Members are unpacked only into nameless temporary files, so no name in an archive is ever a path.
 */
#pragma once

#include "base/bundle.h"

bool sm_archive_recognizes(const struct sm_source *source);

/* All zeros is an empty one. */
struct sm_opened_archive {
	SM_VEC(struct sm_source *) recording; /* more than one file for a folder; take any over */
	const char *lack;	  /* of that folder, or NULL; it lasts as the bundle does */
	struct sm_bundle *bundle; /* sealed; it unpacks a file when that is first needed */
};

/* `source` is not used afterwards. Free `ret` whether or not this succeeds. */
struct sm_error *sm_archive_open(struct sm_source *source, const struct sm_callbacks *callbacks,
				 struct sm_opened_archive *ret);
void sm_archive_free(struct sm_opened_archive *archive);
