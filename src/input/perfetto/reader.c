#include "input/perfetto/reader.h"

#include "base/callbacks.h"
#include "base/limits.h"
#include "input/perfetto/block.h"
#include "input/perfetto/dispatch.h"
#include <inttypes.h>

enum { LARGEST_PACKET_IN_BLOCK = 32 << 20 };

struct reader {
	struct sm_source *source;
	const struct sm_callbacks *callbacks;
	uint64_t offset;
	struct sm_packets of_file, of_block;
	struct sm_trace_block block;
	struct sm_dispatcher dispatcher;
};

static void free_reader(struct reader *self)
{
	sm_packets_free(&self->of_file);
	sm_packets_free(&self->of_block);
	sm_trace_block_free(&self->block);
	sm_dispatcher_free(&self->dispatcher);
}

/* Whether the fields are well formed, as far as `cur` has them, and fill `size` bytes. */
static bool could_be_packet(struct sm_cursor cur, uint64_t size)
{
	bool is_whole = size <= cur.len;
	cur.len = SM_MIN(cur.len, size);
	for (struct sm_field field; sm_cursor_left(&cur);) {
		if (!sm_field_head(&cur, &field))
			return !is_whole && !sm_cursor_left(&cur);
		if (field.size > size - cur.pos ||
		    (sm_is_payload(field.number) && field.type != SM_WIRE_BYTES))
			return false;
		cur.pos += SM_MIN(field.size, sm_cursor_left(&cur));
	}
	return true;
}

bool sm_trace_recognizes(const struct sm_source *source)
{
	struct sm_cursor cur = { source->head, .len = source->head_size };
	struct sm_field field = { 0 };
	while (!field.size && sm_cursor_left(&cur))
		if (!sm_field_head(&cur, &field) || field.number != 1 ||
		    field.type != SM_WIRE_BYTES)
			return false;
	return cur.pos && could_be_packet((struct sm_cursor){ cur.data + cur.pos,
							      .len = sm_cursor_left(&cur) },
					  field.size);
}

static struct sm_error *show_progress(const struct reader *self)
{
	uint64_t done, total;
	sm_source_progress(self->source, self->offset, &done, &total);
	return sm_progress(self->callbacks, SM_STAGE_READING, done, total);
}

static struct sm_error *refill_from_file(void *context, void *buffer, size_t size, size_t *ret)
{
	struct reader *self = context;
	SM_TRY(sm_source_read(self->source, self->offset, buffer, size, ret));
	self->offset += *ret;
	return show_progress(self);
}

static struct sm_error *refill_from_block(void *context, void *buffer, size_t size, size_t *ret)
{
	struct reader *self = context;
	SM_TRY(sm_trace_block_read(&self->block, buffer, size, ret));
	return show_progress(self);
}

static struct sm_error *read_block(struct reader *self, struct sm_field block)
{
	struct sm_trace_health *health = &self->dispatcher.packet.trace->health;
	SM_TRY(sm_trace_block_start(&self->block, block.number == SM_PACKET_ZSTD_BLOCK,
				    self->of_file.offset, block.data, block.size));
	sm_packets_restart(&self->of_block);
	for (struct sm_cursor packet;;) {
		struct sm_field nested;
		SM_TRY(sm_packets_next(&self->of_block, &packet));
		if (!packet.data)
			break;
		SM_TRY(sm_dispatch(&self->dispatcher, packet, self->of_block.limit, &nested));
		SM_TRY(sm_trace_note(health, SM_TROUBLE_BAD_BLOCK, 0, nested.number != 0));
	}
	return sm_trace_note(health, SM_TROUBLE_BAD_BLOCK, 0,
			     self->of_block.ending || !self->block.is_finished);
}

static struct sm_error *warn_of_ending(const struct reader *self)
{
	const struct sm_packets *packets = &self->of_file;
	if (packets->ending == SM_PACKETS_DAMAGED)
		return sm_warn(
			self->callbacks,
			"%s: the trace is damaged at byte %" PRIu64
			", so the packets from there on are left out; copy it again, in binary mode",
			self->source->name, packets->offset);
	if (packets->ending == SM_PACKETS_CUT || self->source->cut)
		return sm_warn(self->callbacks,
			       "%s: the trace is cut short (truncated) after byte %" PRIu64
			       "; the whole packets before that are used",
			       self->source->name, packets->offset);
	return NULL;
}

static struct sm_error *read_packets(struct sm_source *source, const struct sm_callbacks *callbacks,
				     struct sm_trace *trace)
{
	SM_GUARD(free_reader)
	struct reader self = {
		.source = source,
		.callbacks = callbacks,
		.of_file = { refill_from_file, &self, sm_dispatch_wants, SM_LARGEST_RECORD },
		.of_block = { refill_from_block, &self, sm_dispatch_wants,
			      LARGEST_PACKET_IN_BLOCK },
		.block.file = source->name,
		.dispatcher.packet.trace = trace,
	};
	for (struct sm_cursor packet;;) {
		struct sm_field block;
		SM_TRY(sm_packets_next(&self.of_file, &packet));
		if (!packet.data)
			break;
		SM_TRY(sm_dispatch(&self.dispatcher, packet, self.of_file.limit, &block));
		if (block.number)
			SM_TRY(read_block(&self, block));
	}
	SM_TRY(warn_of_ending(&self));
	SM_TRY(sm_trace_note(&trace->health, SM_TROUBLE_OVERSIZED_PACKET, 0,
			     self.of_file.oversized + self.of_block.oversized));
	return sm_dispatcher_finish(&self.dispatcher);
}

struct sm_error *sm_trace_read(struct sm_source *source, const struct sm_callbacks *callbacks,
			       struct sm_trace *ret)
{
	uint32_t no_mapping;
	*ret = (struct sm_trace){ .file = source->name };
	SM_TRY(sm_stacks_init(&ret->stacks));
	SM_TRY(sm_trace_add_mapping(ret, (struct sm_trace_mapping_key){ 0 }, &no_mapping));
	SM_TRY(read_packets(source, callbacks, ret));
	return sm_trace_settle(ret);
}
