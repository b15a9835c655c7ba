#include "input/perfetto/packets.h"

enum {
	PACKET_NUMBER = 1,
	PACKET_KEY = PACKET_NUMBER << 3 | SM_WIRE_BYTES,
};

static size_t buffered(const struct sm_packets *self)
{
	return self->window.count - self->position;
}

static uint64_t offset_of(const struct sm_packets *self)
{
	return self->base + self->position;
}

/* Buffers at least `size` bytes, if the stream has them. */
static struct sm_error *fill(struct sm_packets *self, size_t size)
{
	if (sm_likely(buffered(self) >= size) || self->drained)
		return NULL;
	struct sm_bytes *window = &self->window;
	sm_vec_drop_front(window, self->position);
	self->base += self->position;
	self->position = 0;

	size_t room = self->refill_size - window->count, got;
	SM_TRY_ALLOC(sm_vec_reserve(window, room));
	SM_TRY(self->refill(self->context, window->items + window->count, room, &got));
	window->count += got;
	self->drained = got < room;
	return NULL;
}

/* Passes over `size` bytes, and appends them to `copy` unless that is NULL. */
static struct sm_error *advance(struct sm_packets *self, uint64_t size, struct sm_bytes *copy)
{
	while (size && !self->ending) {
		SM_TRY(fill(self, 1));
		size_t step = SM_MIN(size, buffered(self));
		SM_TRY_ALLOC(!copy ||
			     sm_vec_append(copy, self->window.items + self->position, step));
		self->position += step;
		size -= step;
		self->ending = step ? SM_PACKETS_WHOLE : SM_PACKETS_CUT;
	}
	return NULL;
}

/* Reads the head of the next field, and gives its size, without passing over it. */
static struct sm_error *peek(struct sm_packets *self, struct sm_field *field, size_t *ret)
{
	SM_TRY(fill(self, SM_LONGEST_FIELD_HEAD));
	struct sm_cursor cur = { self->window.items + self->position, .len = buffered(self) };
	if (!sm_field_head(&cur, field))
		self->ending = sm_cursor_left(&cur) ? SM_PACKETS_DAMAGED : SM_PACKETS_CUT;
	*ret = cur.pos;
	return NULL;
}

/* Copies the wanted fields of a packet that the window cannot hold. The rest cost no memory. */
static struct sm_error *gather(struct sm_packets *self, uint64_t left, struct sm_cursor *ret)
{
	struct sm_bytes *copy = &self->gathered;
	bool fits = true;
	copy->count = 0;
	SM_TRY_ALLOC(sm_vec_reserve(copy, 1));
	while (left && !self->ending) {
		struct sm_field field;
		size_t head;
		SM_TRY(peek(self, &field, &head));
		uint64_t size = sm_saturating_add(head, field.size);
		if (size > left && !self->ending)
			self->ending = SM_PACKETS_DAMAGED;
		bool wanted = self->is_wanted(&field);
		fits &= !wanted || size <= self->limit - copy->count;
		SM_TRY(advance(self, size, wanted && fits ? copy : NULL));
		left -= size;
	}
	self->oversized += !fits && !self->ending;
	if (fits && !self->ending)
		*ret = (struct sm_cursor){ copy->items, .len = copy->count };
	return NULL;
}

/* A trace has no other fields today. One that leads to a packet may be new; any other is damage. */
static struct sm_error *pass_foreign_field(struct sm_packets *self, uint64_t size)
{
	size = SM_MIN(size, (uint64_t)SM_PACKETS_WINDOW);
	SM_TRY(fill(self, size + 1));
	const uint8_t *content = self->window.items + self->position;
	if (buffered(self) > size ? content[size] == PACKET_KEY
				  : buffered(self) == size && self->drained)
		self->position += size;
	else
		self->ending = SM_PACKETS_DAMAGED;
	return NULL;
}

static struct sm_error *take(struct sm_packets *self, uint64_t size, struct sm_cursor *ret)
{
	SM_TRY(fill(self, size + 1));
	const uint8_t *content = self->window.items + self->position;
	if (buffered(self) < size) {
		self->ending = SM_PACKETS_CUT;
	} else if (size && sm_ends_in_hole(content, size, buffered(self))) {
		self->ending = SM_PACKETS_DAMAGED;
	} else {
		*ret = (struct sm_cursor){ content, .len = size };
		self->position += size;
	}
	return NULL;
}

struct sm_error *sm_packets_next(struct sm_packets *self, struct sm_cursor *ret)
{
	*ret = (struct sm_cursor){ 0 };
	while (!ret->data && !self->ending) {
		SM_TRY(fill(self, 1));
		self->offset = offset_of(self);
		if (!buffered(self))
			break;
		struct sm_field field;
		size_t head;
		SM_TRY(peek(self, &field, &head));
		if (self->ending)
			break;
		self->position += head;

		if (field.number != PACKET_NUMBER || field.type != SM_WIRE_BYTES)
			SM_TRY(pass_foreign_field(self, field.size));
		else
			SM_TRY((field.size > SM_PACKETS_WINDOW ? gather : take)(self, field.size,
										ret));
	}
	return NULL;
}

struct sm_error *sm_packets_recover(struct sm_packets *self, sm_record_probe *probe,
				    uint64_t *skipped)
{
	bool found = false;
	self->position += offset_of(self) == self->offset;
	while (!found && (buffered(self) || !self->drained)) {
		SM_TRY(fill(self, SM_RESYNC_REACH + 1));
		struct sm_cursor bytes = { self->window.items, self->position, self->window.count };
		found = sm_find_records(&bytes, self->drained, probe, NULL);
		self->position = bytes.pos;
	}
	*skipped = offset_of(self) - self->offset;
	self->ending = found ? SM_PACKETS_WHOLE : self->ending;
	return NULL;
}

void sm_packets_restart(struct sm_packets *self)
{
	self->window.count = self->position = self->base = 0;
	self->ending = SM_PACKETS_WHOLE;
	self->drained = false;
}

void sm_packets_free(struct sm_packets *self)
{
	sm_vec_free(&self->window);
	sm_vec_free(&self->gathered);
}
