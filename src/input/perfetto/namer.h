/* Turning a trace's stacks into those of a profile, with every location named. */
#pragma once

#include "input/perfetto/naming.h"
#include "symbols/native/symbolizer.h"

/* Looks for the trace's binaries. Free `ret` whether or not this succeeds. */
struct sm_error *sm_trace_namer_init(struct sm_trace *trace, struct sm_profile *profile,
				     struct sm_symbolizer *symbolizer,
				     const struct sm_convert_opts *opts,
				     struct sm_trace_namer *ret);
void sm_trace_namer_free(struct sm_trace_namer *namer);

/* `package` is that of the process, from sm_trace_package_of_uid(). */
struct sm_error *sm_trace_name_stack(struct sm_trace_namer *namer, uint32_t stack,
				     sm_string package, uint32_t *ret);
