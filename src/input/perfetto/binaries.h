/* Naming a trace's native frames from binaries on this machine. They cannot wait for the profile's
 * turn, because tags and deobfuscation build on their names. */
#pragma once

#include "input/perfetto/trace.h"
#include "symbols/native/symbolizer.h"

/* Adds to the trace's symbols, just as if they had been appended to it. */
struct sm_error *sm_trace_symbolize(struct sm_trace *trace, struct sm_symbolizer *symbolizer,
				    const struct sm_convert_opts *opts);

/* Interns a mapping's build id in `profile`, as text. */
struct sm_error *sm_trace_build_id(const struct sm_trace *trace, sm_string raw,
				   struct sm_profile *profile, sm_string *ret);
