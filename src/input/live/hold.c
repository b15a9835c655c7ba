#include "input/live/hold.h"

#include "base/file.h"
#include "base/text.h"
#include "input/live/hold_runtime.h"
#include "process/live.h"
#include "process/path.h"
#include "record/jitdump.h"
#include <inttypes.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum {
	LARGEST_COPY = 16 << 20,
	ROOM_FOR_COPIES = 64 << 20,
	RECENT_SECONDS = 3600,
	IDENTITY_AT = 40, /* in an MMAP2: device, inode and generation, or a build id */
};

static uint64_t age_of(struct timespec time)
{
	return sm_now(CLOCK_REALTIME) - (uint64_t)time.tv_sec * SM_SECOND - (uint64_t)time.tv_nsec;
}

/* An overlay file system may put its layer in the upper half of an inode's number. */
static bool is_what_was_mapped(int fd, const struct stat *status, const struct sm_mmap *mmap,
			       uint64_t when)
{
	union {
		long declared;
		uint32_t written;
	} generation = { 0 };
	if (mmap->inode_generation && ioctl(fd, FS_IOC_GETVERSION, &generation) == 0 &&
	    generation.written && generation.written != (uint32_t)mmap->inode_generation)
		return false;
	bool was_written_since = when && age_of(status->st_mtim) < sm_now(CLOCK_MONOTONIC) - when;
	return (uint32_t)status->st_ino == (uint32_t)mmap->inode && !was_written_since;
}

/* The first way needs privileges, and all but the last a process that still runs. */
static struct sm_error *open_mapped(const struct sm_mmap *mmap, uint64_t when,
				    struct sm_held_file *ret)
{
	int length = (int)mmap->path.length;
	const char *path = mmap->path.chars;
	SM_AUTO_FREE char *by_range =
		sm_live_file_path(mmap->pid, mmap->start, mmap->start + mmap->length);
	SM_AUTO_FREE char *in_root =
		sm_format("/proc/%" PRIu32 "/root%.*s", mmap->pid, length, path);
	SM_AUTO_FREE char *program = sm_format("/proc/%" PRIu32 "/exe", mmap->pid);
	SM_TRY_ALLOC(by_range && in_root && program);
	const char *ways[] = { by_range, in_root, program, path };
	for (size_t i = 0; i < SM_COUNT_OF(ways) && ret->fd < 0; i++) {
		ret->fd = sm_open_regular(ways[i], &ret->status);
		if (ret->fd >= 0 && !(sm_can_spare(ret->fd) &&
				      is_what_was_mapped(ret->fd, &ret->status, mmap, when)))
			sm_close_at(&ret->fd);
	}
	return NULL;
}

/* A descriptor is no help against `cp new old`, and that befalls files which were just made. */
static void copy_if_recent(struct sm_held_files *held, struct sm_held_file *file)
{
	off_t size = file->status.st_size;
	if (size > LARGEST_COPY || held->bytes_copied + (uint64_t)size > ROOM_FOR_COPIES ||
	    age_of(file->status.st_ctim) > RECENT_SECONDS * SM_SECOND)
		return;
	file->copy = memfd_create("binary", MFD_CLOEXEC);
	if (file->copy >= 0 &&
	    sendfile(file->copy, file->fd, &(off_t){ 0 }, (size_t)size) == size &&
	    !sm_held_file_was_overwritten(file))
		held->bytes_copied += (uint64_t)size;
	else
		sm_close_at(&file->copy);
}

static struct sm_error *read_build_id(struct sm_held_file *file)
{
	char path[sizeof("/proc/self/fd/2147483647")];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file->copy >= 0 ? file->copy : file->fd);
	SM_GUARD(sm_elf_close_at) struct sm_elf *elf = NULL;
	enum sm_elf_outcome outcome;
	SM_TRY(sm_elf_open(path, &outcome, &elf));
	if (elf)
		memcpy(file->build_id, elf->build_id, sizeof(file->build_id));
	return NULL;
}

/* Gives NULL if the file is out of reach. */
static struct sm_error *hold_file(struct sm_held_files *held, const struct sm_mmap *mmap,
				  uint64_t when, struct sm_held_file **ret)
{
	struct sm_held_file file = { { mmap->device, mmap->inode, mmap->inode_generation },
				     -1,
				     -1 };
	while ((*ret = sm_table_find(&held->files, &file.key)) &&
	       sm_held_file_was_overwritten(*ret))
		file.key.generation++;
	if (*ret)
		return NULL;
	SM_TRY(open_mapped(mmap, when, &file));
	if (file.fd < 0)
		return NULL;
	copy_if_recent(held, &file);
	if (!(*ret = sm_table_put(&held->files, &file.key))) {
		sm_held_file_close(held, &file);
		return sm_error_no_memory();
	}
	**ret = file;
	return read_build_id(*ret);
}

static void write_identity(const struct sm_held_file *file, uint8_t *record)
{
	struct perf_event_header header;
	struct sm_build_id id;
	uint8_t *identity = record + IDENTITY_AT;
	if (!sm_build_id_parse(file->build_id, &id)) {
		memcpy(identity + 16, &file->key.generation, sizeof(file->key.generation));
		return;
	}
	memcpy(identity, (uint8_t[4]){ id.size }, 4);
	memcpy(identity + 4, id.bytes, SM_BUILD_ID_SIZE);
	memcpy(&header, record, sizeof(header));
	header.misc |= SM_MISC_MMAP_BUILD_ID;
	memcpy(record, &header, sizeof(header));
}

static struct sm_error *hold_jitdump(struct sm_held_files *held, const struct sm_mmap *mmap)
{
	struct sm_held_file file = { .fd = -1 };
	SM_TRY(open_mapped(mmap, 0, &file)); /* it is written all the time */
	return file.fd < 0 ? NULL : sm_hold_jitdump(held, mmap->pid, file.fd);
}

static struct sm_error *hold_mapping(struct sm_held_files *held, uint8_t *data)
{
	struct sm_record record = sm_record_at(data);
	struct sm_mmap mmap;
	struct sm_held_file *file = NULL;
	SM_TRY(sm_decode_mmap(&record, &mmap));
	if (sm_kind_of_path(mmap.path.chars, false) == SM_FILE_ANONYMOUS)
		return sm_hold_temporary_folder(held, mmap.pid);
	if (sm_is_jitdump_path(mmap.path.chars))
		return hold_jitdump(held, &mmap);
	if (mmap.inode)
		SM_TRY(hold_file(held, &mmap, sm_stamp_of(&record).time, &file));
	if (file) {
		file->last_mapped = sm_now(CLOCK_MONOTONIC);
		write_identity(file, data);
	}
	return NULL;
}

struct sm_error *sm_hold_mapped_files(struct sm_held_files *held, struct sm_bytes *records,
				      size_t first)
{
	for (size_t at = first; at < records->count; at += sm_record_at(records->items + at).size) {
		if (sm_record_at(records->items + at).type != SM_RECORD_MMAP2)
			continue;
		pthread_mutex_lock(&held->lock);
		struct sm_error *err = hold_mapping(held, records->items + at);
		pthread_mutex_unlock(&held->lock);
		SM_TRY(err);
	}
	return NULL;
}

/* Two files that happen to have one mark are just both kept. */
struct marks {
	SM_TABLE(struct { uint32_t key; }) used;
};

static void free_marks(struct marks *marks)
{
	sm_table_free(&marks->used);
}

static uint32_t mark_of(const struct sm_build_id *id, uint64_t inode)
{
	return id->size ? sm_hash(id->bytes, id->size) : (uint32_t)inode;
}

static bool is_marked(const struct marks *marks, const struct sm_held_file *file)
{
	struct sm_build_id id;
	sm_build_id_parse(file->build_id, &id);
	uint32_t mark = mark_of(&id, file->key.inode);
	return sm_table_find(&marks->used, &mark);
}

struct sm_error *sm_release_unmapped_files(struct sm_held_files *held,
					   const struct sm_census *census, uint64_t since)
{
	SM_GUARD(free_marks) struct marks marks = { 0 };
	sm_for_each(process, &census->processes)
		sm_for_each(mmap, &process->mappings) {
			uint32_t mark = mark_of(&mmap->build_id, mmap->inode);
			SM_TRY_ALLOC(sm_table_put(&marks.used, &mark));
		}
	pthread_mutex_lock(&held->lock);
	sm_table_retain(file, &held->files,
			file->last_mapped >= since || is_marked(&marks, file) ||
				sm_held_file_close(held, file));
	sm_table_retain(runtime, &held->runtimes,
			runtime->looked_at >= since ||
				sm_census_has_process(census, runtime->key) ||
				sm_held_runtime_close(runtime));
	pthread_mutex_unlock(&held->lock);
	return NULL;
}
