/*
 * Putting a PerfDataProto together. Messages that follow each other merge, so it is written as a
 * series of small ones.
 */
#pragma once

#include "base/arena.h"
#include "record/perf_proto.h"
#include "record/recording.h"
#include <stackmill/rewrite.h>

/* Running out of memory sticks. All zeros is a new one. */
struct sm_proto_builder {
	struct sm_arena arena; /* for the message in hand */
	struct sm_bytes out;
	bool failed;
};

#define SM_SET(message, field, value) ((message)->has_##field = true, (message)->field = (value))

/* A message with no fields set, or NULL without memory. */
void *sm_proto_new(struct sm_proto_builder *builder, const ProtobufCMessageDescriptor *type);

/* An array of pointers to `count` such messages. */
void *sm_proto_new_list(struct sm_proto_builder *builder, const ProtobufCMessageDescriptor *type,
			size_t count);

/* Sets a string and its MD5 prefix. */
void sm_proto_set_name(struct sm_proto_builder *builder, struct sm_text text, char **name,
		       protobuf_c_boolean *has_md5, uint64_t *md5);
#define SM_SET_NAME(builder, message, field, text)                                         \
	sm_proto_set_name(builder, text, &(message)->field, &(message)->has_##field##_md5, \
			  &(message)->field##_md5)

/* Packs the message into `out`, and frees all that was made for it. */
struct sm_error *sm_proto_append(struct sm_proto_builder *builder,
				 const Sm__Quipper__PerfData *piece);

/* The three parts of the file. A record that the format has no place for is left out. */
struct sm_error *sm_proto_add_attrs(struct sm_proto_builder *builder,
				    const struct sm_recording *recording);
struct sm_error *sm_proto_add_record(struct sm_proto_builder *builder,
				     const struct sm_events *events,
				     const struct sm_record *record);
struct sm_error *sm_proto_add_metadata(struct sm_proto_builder *builder,
				       const struct sm_recording *recording,
				       const struct sm_rewrite_counts *counts);
