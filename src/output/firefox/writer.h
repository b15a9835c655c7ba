/* The Firefox Profiler's processed format, version 58, which later versions upgrade on loading. */
#pragma once

#include "base/sink.h"
#include "profile/view.h"

struct sm_error *sm_write_firefox(const struct sm_profile *profile,
				  const struct sm_value_view *view,
				  const struct sm_write_opts *opts, struct sm_sink *sink);
