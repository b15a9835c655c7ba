/* Telling what an input is, and opening it with the reader of that format. */
#pragma once

#include "record/stream.h"
#include <stackmill/convert.h>

struct sm_error *sm_open_source(const struct sm_input *input, struct sm_source **ret);

struct sm_error *sm_open_input(const struct sm_input *input, const struct sm_callbacks *callbacks,
			       struct sm_stream **ret);

/* A Perfetto trace is no stream of records, so its source goes to `trace` and `ret` is not set. */
struct sm_error *sm_open_stream_or_trace(const struct sm_input *input,
					 const struct sm_callbacks *callbacks,
					 struct sm_source **trace, struct sm_stream **ret);
