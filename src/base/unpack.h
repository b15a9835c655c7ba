/* Unpacking protobuf messages into an arena, which is quicker than freeing them piece by piece. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include <protobuf-c/protobuf-c.h>

/* All zeros is a new one. */
struct sm_unpacker {
	struct sm_arena arena;
	bool out_of_memory;
};

/* `ret` points to a message pointer, which is NULL for malformed bytes and lasts until the next
 * call. */
struct sm_error *sm_unpack(struct sm_unpacker *unpacker, const ProtobufCMessageDescriptor *type,
			   const uint8_t *data, size_t size, void *ret);
void sm_unpacker_free(struct sm_unpacker *unpacker);
