/* perf.data, in the recording's byte order: in file mode, or in pipe mode where it cannot seek. */
#pragma once

#include "record/writer.h"

sm_record_writer_new sm_perf_writer_new;
