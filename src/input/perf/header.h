/* The header of a perf.data file, with the attributes and features that it points to. */
#pragma once

#include "base/source.h"
#include "record/recording.h"

/* Where the records are. */
struct sm_perf_layout {
	uint64_t start, end; /* `end` is UINT64_MAX if only the end of the file tells */
	uint64_t preamble;   /* bytes of text before the header */
	bool is_pipe;
	bool unfinished; /* perf never came back to fill in the header */
	bool cut;	 /* the file is shorter than the header says */
};

bool sm_perf_has_header(const struct sm_source *source);

struct sm_error *sm_perf_read_header(struct sm_source *source, const struct sm_callbacks *callbacks,
				     struct sm_recording *recording, struct sm_perf_layout *ret);
