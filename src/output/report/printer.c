#include "output/report/printer.h"

#include "base/text.h"
#include <stdio.h>

enum { LONGEST_LINE = 128, FULL = 256 << 10 };

void sm_printer_free(struct sm_printer *printer)
{
	sm_vec_free(&printer->buffer);
}

void sm_print_text(struct sm_printer *printer, const char *lead, const char *value)
{
	struct sm_bytes *buffer = &printer->buffer;
	printer->failed |= !sm_vec_append(buffer, lead, strlen(lead)) ||
			   !sm_append_escaped(buffer, sm_text_of(value ? value : ""),
					      SM_ESCAPE_ONLY_CONTROL) ||
			   !sm_vec_push(buffer, '\n');
}

void sm_print_line(struct sm_printer *printer, const char *format, ...)
{
	struct sm_bytes *buffer = &printer->buffer;
	printer->failed |= !sm_vec_reserve(buffer, LONGEST_LINE);
	if (printer->failed)
		return;
	va_list args;
	va_start(args, format);
	int length = vsnprintf((char *)buffer->items + buffer->count, LONGEST_LINE, format, args);
	va_end(args);
	buffer->count += SM_MIN((size_t)length, (size_t)LONGEST_LINE - 1);
	buffer->items[buffer->count++] = '\n';
}

struct sm_error *sm_printer_flush(struct sm_printer *printer, bool all)
{
	SM_TRY_ALLOC(!printer->failed);
	size_t count = printer->buffer.count;
	if (!all && count < FULL)
		return NULL;
	printer->buffer.count = 0;
	return sm_sink_write(printer->sink, printer->buffer.items, count);
}
