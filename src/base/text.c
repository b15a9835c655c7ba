#include "base/text.h"

#include <stdio.h>

char *sm_vformat(const char *format, va_list args)
{
	char *text;
	return vasprintf(&text, format, args) < 0 ? NULL : text;
}

char *sm_format(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text = sm_vformat(format, args);
	va_end(args);
	return text;
}

char *sm_format_printable(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	SM_AUTO_FREE char *raw = sm_vformat(format, args);
	va_end(args);

	SM_AUTO_VEC struct sm_bytes out = { 0 };
	if (!raw || !sm_append_escaped(&out, sm_text_of(raw), SM_ESCAPE_CONTROL) ||
	    !sm_vec_push(&out, 0))
		return NULL;
	return (char *)sm_take(out.items);
}

/* mbrtowc() would need a locale. */
size_t sm_decode_character(const uint8_t *at, size_t left, uint32_t *ret)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };

	*ret = at[0];
	if (at[0] < 0x80)
		return 1;
	size_t length = at[0] >= 0xf8	? 0
			: at[0] >= 0xf0 ? 4
			: at[0] >= 0xe0 ? 3
			: at[0] >= 0xc0 ? 2
					: 0;
	if (!length || length > left)
		return 0;
	uint32_t code = at[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (at[i] & 0x3f);
	}
	*ret = code;
	bool surrogate = code >= 0xd800 && code <= 0xdfff;
	return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

bool sm_is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029;
}

/* How many bytes at the start are printable ASCII, in steps of eight. */
static size_t plain_prefix(const uint8_t *bytes, size_t size)
{
	const uint64_t ones = UINT64_MAX / UINT8_MAX;
	size_t at = 0;
	for (uint64_t word; size - at >= sizeof(word); at += sizeof(word)) {
		memcpy(&word, bytes + at, sizeof(word));
		if (((word - ' ' * ones) | (word + ones) | word) & 0x80 * ones)
			break;
	}
	return at;
}

bool sm_append_escaped(struct sm_bytes *out, struct sm_text text, enum sm_escape escape)
{
	const uint8_t *bytes = (const uint8_t *)text.chars;
	size_t copied = 0;
	for (size_t at = plain_prefix(bytes, text.length); at < text.length;) {
		uint32_t code;
		size_t length = sm_decode_character(bytes + at, text.length - at, &code);
		if (length ? escape == SM_ESCAPE_INVALID || !sm_is_control(code)
			   : escape == SM_ESCAPE_ONLY_CONTROL) {
			at += SM_MAX(length, (size_t)1);
			continue;
		}
		char escaped[5] = "\\x";
		sm_to_hex(bytes + at, 1, escaped + 2);
		if (!sm_vec_append(out, bytes + copied, at - copied) ||
		    !sm_vec_append(out, escaped, 4))
			return false;
		copied = ++at;
	}
	return sm_vec_append(out, bytes + copied, text.length - copied);
}

void sm_to_hex(const uint8_t *bytes, size_t size, char *ret)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < size; i++) {
		*ret++ = digits[bytes[i] >> 4];
		*ret++ = digits[bytes[i] & 15];
	}
	*ret = '\0';
}
