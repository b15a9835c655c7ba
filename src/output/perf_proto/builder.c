#include "output/perf_proto/builder.h"

#include <md5.h>

void *sm_proto_new(struct sm_proto_builder *builder, const ProtobufCMessageDescriptor *type)
{
	void *message = sm_arena_alloc(&builder->arena, type->sizeof_message);
	builder->failed |= !message;
	if (message)
		protobuf_c_message_init(type, message);
	return message;
}

void *sm_proto_new_list(struct sm_proto_builder *builder, const ProtobufCMessageDescriptor *type,
			size_t count)
{
	void **list = sm_arena_alloc(&builder->arena, count * sizeof(*list));
	builder->failed |= !list;
	for (size_t i = 0; i < count && !builder->failed; i++)
		list[i] = sm_proto_new(builder, type);
	return builder->failed ? NULL : list;
}

void sm_proto_set_name(struct sm_proto_builder *builder, struct sm_text text, char **name,
		       protobuf_c_boolean *has_md5, uint64_t *md5)
{
	MD5_CTX context;
	uint8_t digest[MD5_DIGEST_LENGTH];
	*name = sm_arena_string(&builder->arena, text);
	builder->failed |= !*name;
	MD5Init(&context);
	MD5Update(&context, (const uint8_t *)text.chars, text.length);
	MD5Final(digest, &context);
	*has_md5 = true;
	*md5 = sm_load_u64(digest, !SM_HOST_IS_BIG_ENDIAN);
}

struct sm_error *sm_proto_append(struct sm_proto_builder *builder,
				 const Sm__Quipper__PerfData *piece)
{
	SM_TRY_ALLOC(!builder->failed);
	uint8_t *at = sm_vec_extend(&builder->out, sm__quipper__perf_data__get_packed_size(piece));
	SM_TRY_ALLOC(at);
	sm__quipper__perf_data__pack(piece, at);
	sm_arena_free(&builder->arena);
	return NULL;
}
