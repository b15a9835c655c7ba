#include "record/tracepoint.h"

#include <ctype.h>

enum { LONGEST_LINE = 512, MOST_NUMBERS = 32 };

/* UINT32_MAX if it is absent or absurd. */
static uint32_t property(const char *line, const char *key)
{
	const char *at = strstr(line, key);
	return at ? (uint32_t)SM_MIN(strtoull(at + strlen(key), NULL, 10), 1ULL * UINT32_MAX)
		  : UINT32_MAX;
}

static enum sm_field_storage storage_of(const char *type, uint32_t size)
{
	if (sm_starts_with(type, "__data_loc "))
		return SM_STORED_AT_OFFSET;
	if (sm_starts_with(type, "__rel_loc "))
		return SM_STORED_AT_DISTANCE;
	return size ? SM_STORED_IN_PLACE : SM_STORED_TO_THE_END;
}

/* An array of single bytes is an address or the like, and reads better as a whole. */
static enum sm_field_kind kind_of(const char *type, const struct sm_tracepoint_field *field)
{
	bool is_run = field->is_array || field->storage != SM_STORED_IN_PLACE;
	if (is_run && strstr(type, "char") && !strstr(type, "unsigned") && !strchr(type, '*'))
		return SM_FIELD_TEXT;
	if (field->storage != SM_STORED_IN_PLACE || !field->count || field->count > MOST_NUMBERS ||
	    field->size % field->count)
		return SM_FIELD_BYTES;
	uint32_t each = field->size / field->count;
	return each == 2 || each == 4 || each == 8 || (each == 1 && !is_run) ? SM_FIELD_NUMBERS
									     : SM_FIELD_BYTES;
}

/* "field:TYPE NAME[COUNT]; offset:N; size:N; signed:N;". The name points into `line`. */
static bool parse(char *line, struct sm_tracepoint_field *ret)
{
	line += strspn(line, " \t");
	char *end = strchr(line, ';');
	if (!sm_starts_with(line, "field:") || !end)
		return false;
	*ret = (struct sm_tracepoint_field){ .offset = property(end, "offset:"),
					     .size = property(end, "size:"),
					     .is_signed = property(end, "signed:") == 1,
					     .count = 1 };
	*end = '\0';
	if (end[-1] == ']' && strchr(line, '[')) {
		end = strrchr(line, '[');
		ret->is_array = true;
		ret->count = property(end, "[");
	}
	char *name = end;
	while (isalnum((unsigned char)name[-1]) || name[-1] == '_')
		name--;
	ret->name = (struct sm_text){ name, (size_t)(end - name) };
	bool is_own = name < end && !sm_starts_with(name, "common_");

	char *type = line + strlen("field:");
	*name = '\0'; /* which ends the type */
	ret->storage = storage_of(type, ret->size);
	ret->kind = kind_of(type, ret);
	return is_own;
}

bool sm_next_tracepoint_field(struct sm_text *format, struct sm_tracepoint_field *ret)
{
	for (const char *end; (end = memchr(format->chars, '\n', format->length));) {
		char copy[LONGEST_LINE] = "";
		const char *line = format->chars;
		size_t length = (size_t)(end - line);
		*format = (struct sm_text){ end + 1, format->length - length - 1 };
		memcpy(copy, line, SM_MIN(length, sizeof(copy) - 1));
		if (parse(copy, ret)) {
			ret->name.chars = line + (ret->name.chars - copy);
			return true;
		}
	}
	return false;
}

struct sm_cursor sm_field_bytes(const struct sm_tracepoint_field *field, struct sm_cursor payload)
{
	uint64_t size = field->size;
	sm_cursor_take(&payload, field->offset);
	if (field->storage == SM_STORED_TO_THE_END) {
		size = sm_cursor_left(&payload);
	} else if (field->storage != SM_STORED_IN_PLACE) {
		uint32_t where = sm_cursor_u32(&payload);
		size = where >> 16;
		payload.pos = field->storage == SM_STORED_AT_OFFSET ? 0 : payload.pos;
		sm_cursor_take(&payload, where & UINT16_MAX);
	}
	const uint8_t *data = sm_cursor_take(&payload, size);
	return (struct sm_cursor){ data, 0, data ? size : 0, payload.swap, payload.failed };
}

uint64_t sm_field_number(struct sm_cursor bytes, bool is_signed)
{
	uint64_t number = bytes.len == 1   ? *bytes.data
			  : bytes.len == 2 ? sm_cursor_u16(&bytes)
			  : bytes.len == 4 ? sm_cursor_u32(&bytes)
					   : sm_cursor_u64(&bytes);
	uint64_t sign = (uint64_t)is_signed << (8 * bytes.len - 1);
	return (number ^ sign) - sign;
}
