/* perf's tracing data: the formats of a recording's tracepoints. */
#pragma once

#include "base/packer.h"
#include "record/event.h"

/*
 * Declares each tracepoint as one without fields, or packs nothing if there is none. It takes
 * nothing from the real tracing data, which also lists addresses of the kernel.
 */
struct sm_error *sm_pack_blank_tracing_data(struct sm_packer *out, const struct sm_events *events);
