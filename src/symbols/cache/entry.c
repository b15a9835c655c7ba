#include "symbols/cache/entry.h"

#include "base/file.h"
#include "base/index.h"
#include "base/sink.h"
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAGIC UINT64_C(0x3173656e696c6d73) /* "smlines1" */

struct header {
	uint64_t magic, stamp;
	uint64_t sizes[SM_CACHE_PARTS];
	char source[SM_CACHE_SOURCE_SIZE];
	uint64_t checksum; /* of all before it */
};

static uint64_t checksum_of_header(const struct header *header)
{
	return XXH3_64bits(header, offsetof(struct header, checksum));
}

/* Its place and its entry count too, so a block from elsewhere does not pass. */
static uint64_t checksum_of_block(struct sm_cursor part, size_t offset, uint64_t stamp,
				  size_t block)
{
	size_t size = SM_MIN(part.len - offset, (size_t)SM_CACHE_BLOCK);
	return XXH3_64bits(part.data + offset, size) ^ (stamp + block);
}

static uint64_t blocks_in(uint64_t size)
{
	return size / SM_CACHE_BLOCK + (size % SM_CACHE_BLOCK != 0);
}

static bool read_header(int fd, struct header *ret)
{
	return pread(fd, ret, sizeof(*ret), 0) == sizeof(*ret) && ret->magic == MAGIC &&
	       ret->checksum == checksum_of_header(ret);
}

static void close_descriptor(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

/* Gives the number of blocks. False unless the sizes add up to the file's. */
static bool find_parts(struct sm_cache_entry *entry, const struct header *header, size_t *ret)
{
	struct sm_cursor file = { entry->file, sizeof(*header), entry->file_size };
	*ret = 0;
	for (size_t part = 0; part < SM_CACHE_PARTS; part++) {
		entry->first_blocks[part] = *ret;
		*ret += blocks_in(header->sizes[part]);
	}
	sm_cursor_take_array(&file, *ret, sizeof(uint64_t));
	for (size_t part = 0; part < SM_CACHE_PARTS; part++)
		entry->parts[part] =
			(struct sm_cursor){ .data = sm_cursor_take(&file, header->sizes[part]),
					    .len = header->sizes[part] };
	return !file.failed && !sm_cursor_left(&file);
}

struct sm_error *sm_cache_entry_open(const struct sm_cache *cache, struct sm_cache_key key,
				     struct sm_cache_entry *ret)
{
	struct stat status;
	struct header header;
	size_t blocks;
	*ret = (struct sm_cache_entry){ 0 };
	SM_AUTO_FREE char *path = sm_cache_path(cache->folder, key.build_id);
	SM_TRY_ALLOC(path);
	SM_GUARD(close_descriptor) int fd = sm_open_regular(path, &status);
	if (fd < 0 || !read_header(fd, &header) || header.stamp != key.stamp ||
	    (size_t)status.st_size < sizeof(header))
		return NULL;
	void *file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (file == MAP_FAILED)
		return NULL;

	*ret = (struct sm_cache_entry){ file, (size_t)status.st_size, key.stamp };
	if (!find_parts(ret, &header, &blocks) ||
	    !(ret->is_checked = sm_new_array(blocks, sizeof(*ret->is_checked))))
		sm_cache_entry_close(ret);
	else
		futimens(fd, NULL); /* a cache that cannot be written evicts nothing either */
	return NULL;
}

void sm_cache_entry_close(struct sm_cache_entry *entry)
{
	if (entry->file)
		munmap((void *)entry->file, entry->file_size);
	free(entry->is_checked);
	*entry = (struct sm_cache_entry){ 0 };
}

bool sm_cache_entry_check(const struct sm_cache_entry *entry, size_t part, size_t offset,
			  size_t size)
{
	const uint8_t *checksums = entry->file + sizeof(struct header);
	for (size_t at = offset - offset % SM_CACHE_BLOCK; at < offset + size;
	     at += SM_CACHE_BLOCK) {
		size_t block = entry->first_blocks[part] + at / SM_CACHE_BLOCK;
		if (atomic_load_explicit(&entry->is_checked[block], memory_order_relaxed))
			continue;
		if (sm_load_u64(checksums + block * sizeof(uint64_t), false) !=
		    checksum_of_block(entry->parts[part], at, entry->stamp, block))
			return false;
		atomic_store_explicit(&entry->is_checked[block], true, memory_order_relaxed);
	}
	return true;
}

/* It is not synced: what a crash leaves of it fails its checksums. */
struct sm_error *sm_cache_entry_write(const struct sm_cache *cache, struct sm_cache_key key,
				      const char *source, const struct sm_cursor *parts)
{
	struct header header = { MAGIC, key.stamp };
	SM_AUTO_VEC SM_VEC(uint64_t) checksums = { 0 };
	uint64_t size = sizeof(header);
	for (size_t part = 0; part < SM_CACHE_PARTS; part++) {
		header.sizes[part] = parts[part].len;
		size += parts[part].len + blocks_in(parts[part].len) * sizeof(uint64_t);
		for (size_t at = 0; at < parts[part].len; at += SM_CACHE_BLOCK)
			SM_TRY_ALLOC(sm_vec_push(
				&checksums,
				checksum_of_block(parts[part], at, key.stamp, checksums.count)));
	}
	snprintf(header.source, sizeof(header.source), "%s", source);
	header.checksum = checksum_of_header(&header);
	if (size >= cache->limit)
		return sm_error_usage("the index of %s takes %" PRIu64
				      " bytes, and the cache may hold %" PRIu64,
				      source, size, cache->limit);

	SM_AUTO_FREE char *path = sm_cache_path(cache->folder, key.build_id);
	SM_TRY_ALLOC(path);
	unlink(path); /* the sink would write through a link, or into a FIFO */
	SM_TRY(sm_cache_evict(cache->folder, cache->limit - size));
	SM_GUARD(sm_sink_close) struct sm_sink sink;
	SM_TRY(sm_sink_open(path, -1, &sink));
	SM_TRY(sm_sink_write(&sink, &header, sizeof(header)));
	SM_TRY(sm_sink_write(&sink, checksums.items, checksums.count * sizeof(uint64_t)));
	for (size_t part = 0; part < SM_CACHE_PARTS; part++)
		SM_TRY(sm_sink_write(&sink, parts[part].data, parts[part].len));
	SM_TRY(sm_sink_commit(&sink));
	return sm_cache_evict(cache->folder, cache->limit); /* others may have written meanwhile */
}

void sm_cache_entry_source(const char *path, char *ret)
{
	struct stat status;
	struct header header;
	SM_GUARD(close_descriptor) int fd = sm_open_regular(path, &status);
	snprintf(ret, SM_CACHE_SOURCE_SIZE, "%.*s", SM_CACHE_SOURCE_SIZE - 1,
		 fd >= 0 && read_header(fd, &header) ? header.source : "");
}
