#include "input/perfetto/packets.h"

enum {
	WINDOW_SIZE = 256 << 10, /* stays in the cache between the read and the scan */
	PACKET_NUMBER = 1,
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

	size_t room = WINDOW_SIZE - window->count, got;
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

		if (field.number != PACKET_NUMBER || field.type != SM_WIRE_BYTES) {
			SM_TRY(advance(self, field.size, NULL));
		} else if (field.size > WINDOW_SIZE) {
			SM_TRY(gather(self, field.size, ret));
		} else {
			SM_TRY(fill(self, field.size));
			if (buffered(self) < field.size) {
				self->ending = SM_PACKETS_CUT;
				break;
			}
			*ret = (struct sm_cursor){ self->window.items + self->position,
						   .len = field.size };
			self->position += field.size;
		}
	}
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
