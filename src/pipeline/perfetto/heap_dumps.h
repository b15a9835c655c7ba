/* A trace's heap dumps, into the profile. Each shows its heap's state at its time. */
#pragma once

#include "pipeline/perfetto/choice.h"

struct sm_error *sm_import_heap_dumps(struct sm_trace_import *import);
