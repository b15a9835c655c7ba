/* Buffered output for reports. A failure sticks, so a run of lines needs one check. */
#pragma once

#include "base/sink.h"
#include "base/vec.h"

struct sm_printer {
	struct sm_sink *sink;
	struct sm_bytes buffer;
	bool failed;
};

void sm_printer_free(struct sm_printer *printer);

/* Both end the line. The first is for text from a recording, the second for short lines of ours. */
void sm_print_text(struct sm_printer *printer, const char *lead, const char *value);
SM_PRINTF(2, 3) void sm_print_line(struct sm_printer *printer, const char *format, ...);

/* Reports a failure, and writes the buffer out if it is full or if `all` is set. */
struct sm_error *sm_printer_flush(struct sm_printer *printer, bool all);
