/* Finding the text of a source file, and telling whether it is the one that was compiled. */
#pragma once

#include "listing/checksums.h"
#include "listing/model.h"
#include "listing/source_download.h"
#include "symbols/find/search.h"
#include <stackmill/annotate.h>

/* A profile can name one file in countless ways, so all of them together have a limit too. */
enum { SM_LARGEST_SOURCE = 16 << 20, SM_MOST_SOURCE_MEMORY = 512 << 20 };

/* What is known of the binary that the sources were compiled into. */
struct sm_provenance {
	const char *build_id;		/* or empty */
	int64_t built_by;		/* seconds since 1970, or 0 */
	const struct sm_bundle *bundle; /* of its recording */
	struct sm_checksums checksums;
};

/* Where to look. */
struct sm_source_search {
	struct sm_source_opts opts;
	const struct sm_search *binaries;
	struct sm_source_downloader downloader;
	size_t memory; /* of the files that were found */
};

/* Refuses a map that is not FROM=TO, and a folder that is none. */
struct sm_error *sm_source_opts_check(const struct sm_source_opts *opts);

/* Fills in a file that has only its path. */
struct sm_error *sm_source_find(struct sm_source_file *file, const struct sm_provenance *provenance,
				struct sm_source_search *search);
void sm_source_file_free(struct sm_source_file *file);
