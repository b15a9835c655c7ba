/* quipper's PerfDataProto, retold as the perf records that it was made from. */
#pragma once

#include "record/reader.h"

bool sm_perf_proto_recognizes(const struct sm_source *source);

/* Takes `source` over, also on failure. */
struct sm_error *sm_perf_proto_open(struct sm_source *source, const struct sm_callbacks *callbacks,
				    struct sm_record_reader **ret);
