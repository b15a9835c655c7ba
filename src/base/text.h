/* Formatting, and making a recording's bytes safe to show. */
#pragma once

#include "base/vec.h"
#include <stdarg.h>

/* These return a string to free, or NULL without memory. */
SM_PRINTF(1, 0) char *sm_vformat(const char *format, va_list args);
SM_PRINTF(1, 2) char *sm_format(const char *format, ...);
SM_PRINTF(1, 2) char *sm_format_printable(const char *format, ...);

/* The length of the character at `at`, or 0 if it is not UTF-8. */
size_t sm_decode_character(const uint8_t *at, size_t left, uint32_t *ret);
bool sm_is_control(uint32_t code);

enum sm_escape {
	SM_ESCAPE_INVALID, /* only bytes that are not UTF-8 */
	SM_ESCAPE_CONTROL, /* also what would break a line or steer a terminal */
	SM_ESCAPE_ONLY_CONTROL,
};

/* Appends `text` with the offending bytes written as \xNN, so different names stay different. */
SM_MUST_USE bool sm_append_escaped(struct sm_bytes *out, struct sm_text text,
				   enum sm_escape escape);

/* Writes 2 * `size` lower-case digits and a NUL. */
void sm_to_hex(const uint8_t *bytes, size_t size, char *ret);
