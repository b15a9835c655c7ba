/* From all of a PerfDataProto but its events to the description of a recording. */
#pragma once

#include "input/perf_proto/events.h"
#include "record/recording.h"

struct sm_error *sm_proto_describe(const Sm__Quipper__PerfData *metadata,
				   const struct sm_proto_survey *survey,
				   const struct sm_callbacks *callbacks, struct sm_recording *ret);
