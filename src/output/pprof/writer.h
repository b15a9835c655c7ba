#pragma once

#include "base/sink.h"
#include "profile/view.h"

/* `view` chooses the default sample type and the period. */
struct sm_error *sm_write_pprof(const struct sm_profile *profile, const struct sm_value_view *view,
				const struct sm_write_opts *opts, struct sm_sink *sink);
