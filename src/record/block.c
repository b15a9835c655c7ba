#include "record/block.h"

struct sm_error *sm_block_open(const struct sm_block *block, struct sm_bytes *buffer,
			       struct sm_block_reader *ret)
{
	*ret = (struct sm_block_reader){ block, block->held, 0, block->first_ordinal };
	if (block->held)
		return NULL;
	size_t got;
	buffer->count = 0;
	SM_TRY_ALLOC(sm_vec_extend(buffer, block->size));
	SM_TRY(sm_source_read(block->source, block->source_offset, buffer->items, block->size,
			      &got));
	ret->bytes = buffer->items;
	return got == block->size ? NULL : sm_block_changed(block);
}
