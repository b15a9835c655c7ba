/*
 * A report stream, retold as perf records, so that every filter, label and output works on it. Its
 * frames are addresses in files, so each 4 GiB of a file that they touch gets a made-up mapping.
 */
#pragma once

#include "record/reader.h"

/* Takes `source` over, also on failure. */
struct sm_error *sm_report_open(struct sm_source *source, const struct sm_callbacks *callbacks,
				struct sm_record_reader **ret);
