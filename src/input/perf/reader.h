/* Linux perf recordings: a file, a pipe, or the folder that `perf record --threads` writes. */
#pragma once

#include "record/reader.h"

bool sm_perf_recognizes(const struct sm_source *source);

/* Takes `source` over, also on failure. `callbacks` must outlive the reader. */
struct sm_error *sm_perf_open(struct sm_source *source, const struct sm_callbacks *callbacks,
			      struct sm_record_reader **ret);

struct sm_error *sm_perf_open_folder(const char *path, const struct sm_callbacks *callbacks,
				     struct sm_record_reader **ret);

/* A folder's files, of which the first has the header. Those that it takes over become NULL. */
struct sm_error *sm_perf_open_files(struct sm_source **files, size_t count,
				    const struct sm_callbacks *callbacks,
				    struct sm_record_reader **ret);

/* The same of an open folder; NULL after the last. */
struct sm_source *sm_perf_file(const struct sm_record_reader *reader, size_t index);
