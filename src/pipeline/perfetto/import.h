/* Adding a Perfetto trace to a profile. */
#pragma once

#include "pipeline/perfetto/choice.h"

struct sm_error *sm_import_trace(struct sm_trace_import *import, struct sm_source *source);
