#include "symbols/dwarf/feed.h"

enum {
	LARGEST_BATCH = 256 << 10, /* unless one unit is larger */
	FEWEST_BATCHES = 64,	   /* skeletons are tiny, but each stands for much work */
	LARGEST_READ = 4 << 20,
};

struct sm_error *sm_unit_feed_open(const struct sm_dwarf *dwarf, struct sm_unit_feed *ret)
{
	const struct sm_stored_section *units = &dwarf->stored[SM_DEBUG_INFO];
	*ret = (struct sm_unit_feed){
		.dwarf = dwarf,
		.batch_size = SM_MIN(units->size / FEWEST_BATCHES + 1, (uint64_t)LARGEST_BATCH),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.turn_ended = PTHREAD_COND_INITIALIZER,
	};
	ret->batch_count = units->size / ret->batch_size + 1;
	return dwarf->streams_units ? sm_section_stream_open(units, &ret->stream) : NULL;
}

void sm_unit_feed_close(struct sm_unit_feed *feed)
{
	sm_section_stream_close(&feed->stream);
}

/* Makes `batch` hold `size` bytes, or all that are left. A false size costs no memory. */
static struct sm_error *extend(struct sm_unit_feed *feed, struct sm_bytes *buffer, uint64_t size,
			       struct sm_cursor *batch)
{
	const struct sm_dwarf *dwarf = feed->dwarf;
	size = SM_MIN(size, dwarf->stored[SM_DEBUG_INFO].size - feed->position);
	if (size <= batch->len)
		return NULL;
	if (!dwarf->streams_units) {
		batch->data = dwarf->sections[SM_DEBUG_INFO].data + feed->position;
		batch->len = size;
		return NULL;
	}
	while (buffer->count < size && !feed->stream.damaged) {
		size_t step = SM_MIN(size - buffer->count, (uint64_t)LARGEST_READ);
		uint8_t *room = sm_vec_extend(buffer, step);
		SM_TRY_ALLOC(room);
		SM_TRY(sm_section_stream_read(&feed->stream, step, room));
	}
	batch->data = buffer->items;
	batch->len = feed->stream.damaged ? 0 : buffer->count;
	return NULL;
}

static struct sm_error *cut_batch(struct sm_unit_feed *feed, struct sm_bytes *buffer,
				  struct sm_cursor *ret)
{
	buffer->count = 0;
	SM_TRY(extend(feed, buffer, feed->batch_size, ret));
	for (uint64_t end = 0; end < ret->len;) {
		/* Not a byte of the next batch may be inflated, so the length comes in two steps.
		 */
		SM_TRY(extend(feed, buffer, end + 4, ret));
		struct sm_cursor unit = sm_dwarf_at(*ret, end);
		if (sm_cursor_u32(&unit) == UINT32_MAX)
			SM_TRY(extend(feed, buffer, end + 12, ret));
		uint8_t offset_size;
		unit = sm_dwarf_at(*ret, end);
		uint64_t length = sm_dwarf_length(&unit, &offset_size);
		end = unit.failed ? UINT64_MAX : sm_saturating_add(unit.pos, length);
		SM_TRY(extend(feed, buffer, end, ret));
	}
	feed->position += ret->len;
	return NULL;
}

struct sm_error *sm_unit_feed_take(struct sm_unit_feed *feed, size_t batch, struct sm_bytes *buffer,
				   struct sm_cursor *ret)
{
	*ret = (struct sm_cursor){ .swap = sm_elf_is_swapped(feed->dwarf->elf) };
	pthread_mutex_lock(&feed->lock);
	while (feed->turn != batch)
		pthread_cond_wait(&feed->turn_ended, &feed->lock);
	struct sm_error *err = cut_batch(feed, buffer, ret);
	feed->stream.damaged |= err != NULL;
	feed->turn++;
	pthread_cond_broadcast(&feed->turn_ended);
	pthread_mutex_unlock(&feed->lock);
	return err;
}

void sm_unit_feed_release(const struct sm_unit_feed *feed, struct sm_cursor batch)
{
	const struct sm_stored_section *units = &feed->dwarf->stored[SM_DEBUG_INFO];
	if (batch.len < LARGEST_BATCH || feed->dwarf->sections[SM_DEBUG_INFO].data != units->bytes)
		return;
	size_t start = (size_t)(batch.data - units->bytes);
	sm_section_release(units, start, start + batch.len);
}
