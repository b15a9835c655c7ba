#include "record/jitdump.h"

#include "base/file.h"
#include <unistd.h>

#define MAGIC UINT32_C(0x4a695444)
#define V8_PADDING UINT32_C(0xdeadbeef) /* in the header */

enum {
	HEADER_SIZE = 40,
	PREFIX_SIZE = 16,
	FLAG_ARCH_TIMESTAMP = 1,
	FIRST_READ = 512, /* enough for most entries, without the code that ends them */
	LARGEST_READ = 16 << 20,
};

enum entry_type { CODE_LOAD, CODE_MOVE, DEBUG_INFO, CODE_CLOSE, UNWINDING_INFO };

bool sm_is_jitdump_path(const char *path)
{
	const char *name = sm_base_name(path);
	return sm_starts_with(name, "jit-") && name[4] >= '0' && name[4] <= '9' &&
	       (sm_ends_with(name, ".dump") || sm_ends_with(name, ".dump (deleted)"));
}

static struct sm_error *read_header(struct sm_jitdump *ret)
{
	struct sm_cursor header = { .data = ret->source->head, .len = ret->source->head_size };
	uint32_t magic = sm_cursor_u32(&header);
	ret->swap = header.swap = magic != MAGIC;
	sm_cursor_u32(&header); /* version */
	ret->offset = sm_cursor_u32(&header);
	sm_cursor_u32(&header); /* machine */
	ret->is_from_v8 = sm_cursor_u32(&header) == V8_PADDING;
	sm_cursor_take(&header, 12); /* pid, time */
	ret->counts_cycles = sm_cursor_u64(&header) & FLAG_ARCH_TIMESTAMP;
	if (!header.failed && ret->offset >= HEADER_SIZE &&
	    (magic == MAGIC || magic == __builtin_bswap32(MAGIC)))
		return sm_source_spool(ret->source);
	sm_source_close(sm_take(ret->source));
	return NULL;
}

struct sm_error *sm_jitdump_open(int fd, const char *name, struct sm_jitdump *ret)
{
	*ret = (struct sm_jitdump){ .fd = fd };
	SM_TRY(sm_source_open_fd(fd, name, &ret->source));
	return read_header(ret);
}

struct sm_error *sm_jitdump_open_source(struct sm_source *source, struct sm_jitdump *ret)
{
	*ret = (struct sm_jitdump){ .fd = -1, .source = source };
	return read_header(ret);
}

struct sm_error *sm_jitdump_open_path(struct sm_bundle *bundle, const char *path,
				      struct sm_jitdump *ret)
{
	struct stat status;
	*ret = (struct sm_jitdump){ .fd = -1 };
	SM_TRY(sm_bundle_reopen(bundle, path, &ret->source));
	if (ret->source)
		return read_header(ret);
	*ret = (struct sm_jitdump){ .fd = sm_open_regular(path, &status) };
	return ret->fd < 0 ? NULL : sm_jitdump_open(ret->fd, path, ret);
}

void sm_jitdump_close(struct sm_jitdump *dump)
{
	sm_source_close(dump->source);
	if (dump->fd >= 0)
		close(dump->fd);
	sm_vec_free(&dump->entry);
	sm_vec_free(&dump->lines);
}

static struct sm_error *read_bytes(struct sm_jitdump *dump, uint64_t offset, size_t size,
				   struct sm_bytes *buffer, struct sm_cursor *ret)
{
	size = SM_MIN(size, (size_t)LARGEST_READ);
	buffer->count = 0;
	SM_TRY_ALLOC(sm_vec_reserve(buffer, size));
	SM_TRY(sm_source_read(dump->source, offset, buffer->items, size, &buffer->count));
	*ret = (struct sm_cursor){ .data = buffer->items,
				   .len = buffer->count,
				   .swap = dump->swap };
	return NULL;
}

static void read_load(struct sm_cursor *cur, struct sm_jit_code *code)
{
	sm_cursor_take(cur, 16); /* pid, tid, the address again */
	code->address = sm_cursor_u64(cur);
	code->size = sm_cursor_u64(cur);
	code->index = sm_cursor_u64(cur);
	code->name = sm_cursor_string(cur);
}

static struct sm_error *finish_load(struct sm_jitdump *dump, struct sm_cursor *cur, uint64_t start,
				    uint32_t size, struct sm_jit_code *code)
{
	read_load(cur, code);
	if (cur->failed) { /* perhaps only a long name */
		SM_TRY(read_bytes(dump, start, size, &dump->entry, cur));
		sm_cursor_take(cur, PREFIX_SIZE);
		read_load(cur, code);
	}
	cur->failed |= code->size > size - cur->pos;
	code->position = start + cur->pos;
	if (dump->line_count && dump->lines_address == code->address) {
		code->lines = (struct sm_cursor){ dump->lines.items, PREFIX_SIZE + 16,
						  dump->lines.count, dump->swap, false };
		code->line_count = dump->line_count;
	}
	code->eh_frame = dump->eh_frame;
	dump->line_count = dump->eh_frame.size = 0;
	return NULL;
}

static void read_move(struct sm_cursor *cur, struct sm_jit_code *code)
{
	sm_cursor_take(cur, 16); /* pid, tid, the new address again */
	code->moved = true;
	code->old_address = sm_cursor_u64(cur);
	code->address = sm_cursor_u64(cur);
	code->size = sm_cursor_u64(cur);
	code->index = sm_cursor_u64(cur);
}

/* The specification puts .eh_frame_hdr first, but perf and the runtimes have it last. */
static struct sm_jit_span find_eh_frame(struct sm_cursor cur, uint64_t start, uint32_t size)
{
	uint64_t both = sm_cursor_u64(&cur), header = sm_cursor_u64(&cur);
	sm_cursor_u64(&cur); /* how much of it is in memory */
	bool fits = !cur.failed && both <= size - cur.pos && header <= both;
	return (struct sm_jit_span){ start + cur.pos, fits ? both - header : 0 };
}

struct sm_error *sm_jitdump_next(struct sm_jitdump *dump, struct sm_jit_code *ret)
{
	for (*ret = (struct sm_jit_code){ 0 }; !ret->size && !dump->damaged;) {
		struct sm_cursor cur;
		uint64_t start = dump->offset;
		SM_TRY(read_bytes(dump, start, FIRST_READ, &dump->entry, &cur));
		uint32_t type = sm_cursor_u32(&cur), size = sm_cursor_u32(&cur);
		*ret = (struct sm_jit_code){ .time = sm_cursor_u64(&cur) };
		if (cur.failed || size > dump->source->size - start)
			return NULL;
		dump->offset += size;
		cur.failed = size < PREFIX_SIZE;
		cur.len = SM_MAX(cur.pos, SM_MIN(cur.len, (size_t)size));

		if (type == CODE_LOAD) {
			SM_TRY(finish_load(dump, &cur, start, size, ret));
		} else if (type == CODE_MOVE) {
			read_move(&cur, ret);
		} else if (type == DEBUG_INFO) {
			struct sm_cursor whole;
			dump->lines_address = sm_cursor_u64(&cur);
			dump->line_count = sm_cursor_u64(&cur);
			SM_TRY(read_bytes(dump, start, size, &dump->lines, &whole));
			cur.failed |= whole.len < cur.pos;
		} else if (type == UNWINDING_INFO) {
			dump->eh_frame = find_eh_frame(cur, start, size);
		}
		dump->damaged = cur.failed || ret->address + ret->size < ret->address;
	}
	ret->size = dump->damaged ? 0 : ret->size;
	return NULL;
}
