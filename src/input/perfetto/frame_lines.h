/* What one frame is called: by its symbols or its recorded name, deobfuscated, and tagged. */
#pragma once

#include "input/perfetto/naming.h"

/* Replaces the namer's `lines` with those of a frame, innermost first. */
struct sm_error *sm_trace_frame_lines(struct sm_trace_namer *namer,
				      struct sm_frame_reading_key reading);
