#include "base/fields.h"

#include "base/limits.h"
#include <inttypes.h>

struct sm_error *sm_read_field(struct sm_buffered *input, const char *format,
			       struct sm_stored_field *ret)
{
	struct sm_cursor head;
	*ret = (struct sm_stored_field){ .offset = input->offset };
	SM_TRY(sm_buffered_peek(input, SM_LONGEST_FIELD_HEAD, &head));
	size_t start = head.pos, seen = sm_cursor_left(&head);
	if (!sm_field_head(&head, &ret->field)) {
		ret->whole.failed = seen;
		return sm_cursor_left(&head)
			       ? sm_error_bad_data(input->source->name, ret->offset,
						   "the data is damaged: this is no field of a %s",
						   format)
			       : NULL;
	}
	if (ret->field.size > SM_LARGEST_RECORD)
		return sm_error_bad_data(input->source->name, ret->offset,
					 "this field of a %s gives its size as %" PRIu64
					 " bytes, and the limit is %d",
					 format, ret->field.size, SM_LARGEST_RECORD);
	size_t head_size = head.pos - start;
	ret->whole.len = head_size + ret->field.size;
	SM_TRY(sm_buffered_take(input, ret->whole.len, &ret->whole.data));
	ret->whole.failed = !ret->whole.data;
	ret->field.data = ret->whole.data ? ret->whole.data + head_size : NULL;
	return NULL;
}
