/* Reading the fields of a protobuf message that is too large to hold, one at a time. */
#pragma once

#include "base/buffered.h"
#include "base/wire.h"

struct sm_stored_field {
	struct sm_field field; /* its `data` is NULL at the end */
	struct sm_cursor
		whole; /* with its head; it has failed if the input ends inside the field */
	uint64_t offset;
};

/* `format` names the kind of file, for errors. The field lasts until the next call. */
struct sm_error *sm_read_field(struct sm_buffered *input, const char *format,
			       struct sm_stored_field *ret);
