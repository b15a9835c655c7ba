#include "output/pprof/sample.h"

#include "base/wire.h"
#include <endian.h>

enum {
	PROFILE_SAMPLE = 2,
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES = 2,
	LONGEST_ID = 5,
	LONGEST_VARINT = 10,
};

static size_t varint_size(uint64_t value)
{
	size_t size = 1;
	while (value >>= 7)
		size++;
	return size;
}

static uint8_t *put_varint(uint8_t *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (uint8_t)value | 0x80;
	*at++ = (uint8_t)value;
	return at;
}

/* Ids of up to three bytes go without a branch, which their mixed sizes would defeat. */
static uint8_t *put_id(uint8_t *at, uint32_t id)
{
	if (sm_unlikely(id >= 1 << 21))
		return put_varint(at, id);
	uint32_t has_second = id >= 1 << 7, has_third = id >= 1 << 14;
	uint32_t bytes = htole32((id & 0x7f) | has_second << 7 | (id << 1 & 0x7f00) |
				 has_third << 15 | (id << 2 & 0x7f0000));
	memcpy(at, &bytes, sizeof(bytes));
	return at + 1 + has_second + has_third;
}

/* Leaves a byte for the length, and gives the start of the content. */
static uint8_t *open_field(uint8_t *at, unsigned number)
{
	*at = (uint8_t)(number << 3 | SM_WIRE_BYTES);
	return at + 2;
}

static uint8_t *close_field(uint8_t *content, const uint8_t *end)
{
	size_t size = (size_t)(end - content);
	if (size >= 0x80)
		memmove(content - 1 + varint_size(size), content, size);
	return put_varint(content - 1, size) + size;
}

struct sm_error *sm_pprof_pack_sample(const Sm__Pprof__Sample *sample, struct sm_bytes *out)
{
	Sm__Pprof__Sample labels = *sample;
	labels.n_location_id = labels.n_value = 0;
	size_t labels_size = labels.n_label ? sm__pprof__sample__get_packed_size(&labels) : 0;
	SM_TRY_ALLOC(sm_vec_reserve(out, (size_t)3 * SM_LONGEST_FIELD_HEAD + labels_size +
						 sample->n_location_id * LONGEST_ID +
						 sample->n_value * LONGEST_VARINT));

	uint8_t *message = open_field(out->items + out->count, PROFILE_SAMPLE), *at = message;
	if (sample->n_location_id) {
		uint8_t *field = at = open_field(at, SAMPLE_LOCATIONS);
		for (const uint32_t *id = sample->location_id, *end = id + sample->n_location_id;
		     id < end; id++)
			at = put_id(at, *id + 1);
		at = close_field(field, at);
	}
	if (sample->n_value) {
		uint8_t *field = at = open_field(at, SAMPLE_VALUES);
		for (size_t i = 0; i < sample->n_value; i++)
			at = put_varint(at, sample->value[i]);
		at = close_field(field, at);
	}
	at += labels_size ? sm__pprof__sample__pack(&labels, at) : 0;
	out->count = (size_t)(close_field(message, at) - out->items);
	return NULL;
}
