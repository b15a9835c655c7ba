/* The source files that listings mention. Each is kept once for each binary that was made of it. */
#pragma once

#include "listing/model.h"

struct sm_source_entry {
	struct sm_source_key {
		uint32_t binary; /* a file of the listed profile */
		sm_string path;
	} key;
	struct sm_source_file *file;
};

/* All zeros is an empty one. */
struct sm_sources {
	SM_VEC_FIELDS(struct sm_source_entry);
	struct sm_index index;
	struct sm_strings paths;
};

void sm_sources_free(struct sm_sources *sources);

/* One of the lines of a location, which may be of any profile. Its file is not read yet. */
struct sm_error *sm_sources_line(struct sm_sources *sources, uint32_t binary,
				 const struct sm_profile *profile,
				 const struct sm_location *location, uint32_t line,
				 struct sm_source_line *ret);
