#include "base/unpack.h"

static void *allocate(void *context, size_t size)
{
	struct sm_unpacker *unpacker = context;
	void *memory = sm_arena_alloc(&unpacker->arena, size);
	unpacker->out_of_memory |= !memory;
	return memory;
}

static void keep(void *context, void *memory)
{
	(void)context;
	(void)memory;
}

struct sm_error *sm_unpack(struct sm_unpacker *unpacker, const ProtobufCMessageDescriptor *type,
			   const uint8_t *data, size_t size, void *ret)
{
	ProtobufCAllocator allocator = { allocate, keep, unpacker };
	sm_arena_free(&unpacker->arena);
	ProtobufCMessage *message = protobuf_c_message_unpack(type, &allocator, size, data);
	memcpy(ret, &message, sizeof(message));
	return unpacker->out_of_memory ? sm_error_no_memory() : NULL;
}

void sm_unpacker_free(struct sm_unpacker *unpacker)
{
	sm_arena_free(&unpacker->arena);
}
