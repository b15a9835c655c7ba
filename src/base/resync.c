#include "base/resync.h"

enum { RECORDS_IN_A_ROW = 3 };

static bool starts_records(struct sm_cursor bytes, bool are_last, sm_record_probe *probe,
			   void *context)
{
	for (unsigned count = 0; count < RECORDS_IN_A_ROW && sm_cursor_left(&bytes); count++) {
		uint64_t size = probe(context, bytes.data + bytes.pos, sm_cursor_left(&bytes));
		if (!size)
			return false;
		if (!sm_cursor_take(&bytes, size))
			return count || !are_last;
	}
	return true;
}

bool sm_find_records(struct sm_cursor *bytes, bool are_last, sm_record_probe *probe, void *context)
{
	for (; sm_cursor_left(bytes) > (are_last ? 0 : SM_RESYNC_REACH); bytes->pos++)
		if (starts_records(*bytes, are_last, probe, context))
			return true;
	return false;
}

struct sm_error *sm_skip_to_records(struct sm_buffered *input, sm_record_probe *probe,
				    void *context, bool *found)
{
	const size_t wanted = (size_t)2 * SM_RESYNC_REACH;
	for (size_t first = 1;; first = 0) {
		struct sm_cursor bytes;
		SM_TRY(sm_buffered_peek(input, wanted, &bytes));
		size_t start = bytes.pos;
		bool are_last = sm_cursor_left(&bytes) < wanted;
		sm_cursor_take(&bytes, first);
		*found = sm_find_records(&bytes, are_last, probe, context);
		input->offset += bytes.pos - start;
		if (*found || are_last)
			return NULL;
	}
}
