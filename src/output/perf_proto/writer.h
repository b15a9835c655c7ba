/* quipper's PerfDataProto. Samples must have only the fields in SM_PROTO_SAMPLE_FIELDS. */
#pragma once

#include "record/writer.h"

sm_record_writer_new sm_perf_proto_writer_new;
