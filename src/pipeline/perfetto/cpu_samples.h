/* A trace's CPU samples, into the profile. */
#pragma once

#include "pipeline/perfetto/choice.h"

struct sm_error *sm_import_cpu_samples(struct sm_trace_import *import);
