/*
 * Stepping through protobuf fields without decoding them. Protobuf-c needs a whole message
 * in memory, and copies every field that it does not know.
 */
#pragma once

#include "base/cursor.h"

enum sm_wire_type {
	SM_WIRE_VARINT = 0,
	SM_WIRE_64_BITS = 1,
	SM_WIRE_BYTES = 2,
	SM_WIRE_32_BITS = 5,
};

enum {
	SM_LONGEST_FIELD_HEAD = 20 /* two varints */
};

struct sm_field {
	uint64_t number;
	enum sm_wire_type type;
	uint64_t value; /* of a varint */
	uint64_t size;	/* of the content that follows the head; 0 for a varint */
	const uint8_t *data;
};

static inline uint64_t sm_cursor_varint(struct sm_cursor *cur)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64 && cur->pos < cur->len; shift += 7) {
		uint8_t byte = cur->data[cur->pos++];
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cur->failed = true;
	return 0;
}

/* Reads up to the content, which need not be there. */
static inline bool sm_field_head(struct sm_cursor *cur, struct sm_field *ret)
{
	uint64_t key = sm_cursor_varint(cur);
	*ret = (struct sm_field){ .number = key >> 3, .type = key & 7 };
	if (ret->type == SM_WIRE_BYTES)
		ret->size = sm_cursor_varint(cur);
	else if (ret->type == SM_WIRE_VARINT)
		ret->value = sm_cursor_varint(cur);
	else if (ret->type == SM_WIRE_64_BITS || ret->type == SM_WIRE_32_BITS)
		ret->size = ret->type == SM_WIRE_64_BITS ? 8 : 4;
	else
		cur->failed = true;
	cur->failed |= !ret->number;
	return !cur->failed;
}

/* False at the end of the message, and if the cursor fails. */
static inline bool sm_next_field(struct sm_cursor *cur, struct sm_field *ret)
{
	return sm_cursor_left(cur) && sm_field_head(cur, ret) &&
	       (ret->data = sm_cursor_take(cur, ret->size));
}

static inline struct sm_cursor sm_field_content(const struct sm_field *field)
{
	return (struct sm_cursor){ .data = field->data, .len = field->size };
}
