/*
 * The fields in the raw payload of a tracepoint's samples, as its format declares them.
 * libtraceevent cannot do this for us: its parser has global state, and inputs are read on threads.
 */
#pragma once

#include "base/cursor.h"

enum sm_field_kind { SM_FIELD_NUMBERS, SM_FIELD_TEXT, SM_FIELD_BYTES };

enum sm_field_storage {
	SM_STORED_IN_PLACE,
	SM_STORED_TO_THE_END,
	SM_STORED_AT_OFFSET,   /* __data_loc: the field says where, from the payload's start */
	SM_STORED_AT_DISTANCE, /* __rel_loc: the same, from the field's end */
};

struct sm_tracepoint_field {
	struct sm_text name;
	enum sm_field_kind kind;
	enum sm_field_storage storage;
	uint32_t offset, size;
	uint32_t count; /* of numbers */
	bool is_array, is_signed;
};

/* Takes the next field off a format, passing over those that all tracepoints have. */
bool sm_next_tracepoint_field(struct sm_text *format, struct sm_tracepoint_field *ret);

/* The field's bytes. The result has failed if the payload lacks them. */
struct sm_cursor sm_field_bytes(const struct sm_tracepoint_field *field, struct sm_cursor payload);

/* Of 1, 2, 4 or 8 bytes. */
uint64_t sm_field_number(struct sm_cursor bytes, bool is_signed);
