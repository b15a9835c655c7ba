#pragma once

#include "pipeline/draft/setup.h"
#include "record/reader.h"
#include <stackmill/rewrite.h>

/* Unwinds a recording that can be read only once, into a perf.data. Takes `reader` over. */
struct sm_error *sm_rewrite_live(struct sm_record_reader *reader, const struct sm_setup *setup,
				 const char *path, int fd, struct sm_rewrite_counts *ret);
