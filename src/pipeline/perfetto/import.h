/* Adding a Perfetto trace to a profile. */
#pragma once

#include "base/source.h"
#include "pipeline/draft/draft.h"

struct sm_error *sm_import_trace(struct sm_draft *draft, struct sm_source *source);
