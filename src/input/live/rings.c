#include "input/live/rings.h"

#include "input/live/layout.h"
#include "input/live/refusal.h"
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	WORD = sizeof(uint64_t),
	ROOM_FOR_COPIES = 8 << 20,
	ROOM_FOR_CHAINS = 1 << 20,
	ROOM_FOR_CHANGES = 256 << 10,
	ROOM_FOR_ALL_CPUS = 256 << 20,
	LEAST_ROOM = 128 << 10,
};

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

static void close_ring(struct sm_ring *ring)
{
	if (ring->control)
		munmap(ring->control, page_size() + ring->size);
	sm_close_at(&ring->fd);
}

void sm_rings_free(struct sm_rings *rings)
{
	sm_for_each(pair, rings) {
		close_ring(&pair->samples);
		close_ring(&pair->changes);
	}
	sm_vec_free(rings);
}

/* Leaves the ring unmapped if that much memory may not be locked. */
static struct sm_error *open_ring(int cpu, size_t size, size_t wake_at, struct sm_ring *ret)
{
	struct perf_event_attr attr = sm_attr_of_nothing();
	attr.disabled = attr.watermark = 1;
	attr.wakeup_watermark = (uint32_t)wake_at;
	ret->size = SM_MAX(size, page_size());
	if ((ret->fd = sm_open_event(&attr, 0, cpu)) < 0)
		return sm_refusal("a program", &attr, 0);
	uint8_t *memory =
		mmap(NULL, page_size() + ret->size, PROT_READ | PROT_WRITE, MAP_SHARED, ret->fd, 0);
	if (memory == MAP_FAILED)
		return errno == EPERM || errno == ENOMEM
			       ? NULL
			       : sm_error_system("perf_event_open", "map a buffer");
	ret->control = (struct perf_event_mmap_page *)memory;
	ret->data = memory + page_size();
	return NULL;
}

/* Leaves `ret` empty unless all of them fit. */
static struct sm_error *open_all(const struct sm_ids *cpus, size_t size, struct sm_rings *ret)
{
	sm_for_each(cpu, cpus) {
		SM_TRY_ALLOC(sm_vec_push(ret, (struct sm_cpu_rings){ (int)*cpu, { -1 }, { -1 } }));
		struct sm_cpu_rings *pair = sm_vec_last(ret);
		SM_TRY(open_ring(pair->cpu, size, size / 4, &pair->samples));
		SM_TRY(open_ring(pair->cpu, SM_MIN(size / 4, (size_t)ROOM_FOR_CHANGES), 1,
				 &pair->changes));
		if (!pair->samples.control || !pair->changes.control) {
			sm_rings_free(ret);
			break;
		}
	}
	return NULL;
}

struct sm_error *sm_rings_open(bool for_stack_copies, struct sm_rings *ret)
{
	SM_AUTO_VEC struct sm_ids cpus = { 0 };
	SM_TRY(sm_list_online_cpus(&cpus));
	size_t size = for_stack_copies ? ROOM_FOR_COPIES : ROOM_FOR_CHAINS;
	while (size > ROOM_FOR_CHAINS && size * cpus.count > ROOM_FOR_ALL_CPUS)
		size /= 2;
	for (; size >= LEAST_ROOM && !ret->count; size /= 2)
		SM_TRY(open_all(&cpus, size, ret));
	return ret->count
		       ? NULL
		       : sm_error_new(
				 SM_ERROR_SYSTEM, NULL, SM_NO_OFFSET,
				 "no memory may be locked for the buffers, perhaps because another profiler has it; raise `ulimit -l` or kernel.perf_event_mlock_kb");
}

/* Records are whole words, so a word never wraps around. */
static uint64_t word_at(const struct sm_ring *ring, uint64_t position)
{
	return sm_load_u64(ring->data + (position & (ring->size - 1)), false);
}

static void copy_out(const struct sm_ring *ring, uint64_t position, size_t size, uint8_t *to)
{
	size_t start = position & (ring->size - 1), first = SM_MIN(size, ring->size - start);
	memcpy(to, ring->data + start, first);
	memcpy(to + first, ring->data, size - first);
}

/* The offset of the size of a sample's stack copy, which follows its chain and its registers. */
static size_t find_stack_copy(const struct sm_ring *ring, uint64_t position)
{
	size_t at = sizeof(struct sm_sample_head);
	at += WORD * (1 + word_at(ring, position + at));
	bool has_registers = word_at(ring, position + at);
	return at + WORD * (1 + (has_registers ? __builtin_popcountll(SM_USER_REGISTERS) : 0));
}

/* The kernel reserves the size that was asked for, and ends with how much of that it filled. */
static size_t copy_sample(const struct sm_ring *ring, uint64_t position,
			  struct perf_event_header header, uint8_t *to)
{
	size_t size_at = find_stack_copy(ring, position);
	uint64_t filled = word_at(ring, position + header.size - WORD);
	uint64_t kept = (filled / WORD + 1) * WORD; /* not full, which shows that the stack ended */
	if (size_at + kept + 2 * WORD >= header.size) {
		copy_out(ring, position, header.size, to);
		return header.size;
	}
	header.size = (uint16_t)(size_at + kept + 2 * WORD);
	copy_out(ring, position, header.size - WORD, to);
	memcpy(to, &header, sizeof(header));
	memcpy(to + size_at, &kept, WORD);
	memcpy(to + header.size - WORD, &filled, WORD);
	return header.size;
}

struct sm_error *sm_ring_drain(struct sm_ring *ring, bool has_stack_copies, struct sm_bytes *out)
{
	uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	struct perf_event_header header;
	for (uint64_t tail = ring->control->data_tail; tail < head; tail += header.size) {
		copy_out(ring, tail, sizeof(header), (uint8_t *)&header);
		if (header.size < sizeof(header) + sizeof(struct sm_trailer) ||
		    header.size > head - tail)
			return sm_error_bad_data("perf_event_open", SM_NO_OFFSET,
						 "its buffer has a record of %u bytes",
						 header.size);
		SM_TRY_ALLOC(sm_vec_reserve(out, header.size));
		uint8_t *to = out->items + out->count;
		if (header.type == PERF_RECORD_SAMPLE && has_stack_copies) {
			out->count += copy_sample(ring, tail, header, to);
		} else {
			copy_out(ring, tail, header.size, to);
			out->count += header.size;
		}
	}
	__atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
	return NULL;
}
