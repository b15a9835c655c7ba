#include "symbols/find/held.h"

#include "base/text.h"
#include <inttypes.h>
#include <unistd.h>

bool sm_held_file_close(struct sm_held_files *held, const struct sm_held_file *file)
{
	close(file->fd);
	if (file->copy >= 0) {
		close(file->copy);
		held->bytes_copied -= (uint64_t)file->status.st_size;
	}
	return false;
}

bool sm_held_runtime_close(const struct sm_held_runtime *runtime)
{
	if (runtime->folder >= 0)
		close(runtime->folder);
	if (runtime->jitdump >= 0)
		close(runtime->jitdump);
	return false;
}

void sm_held_files_free(struct sm_held_files *held)
{
	sm_for_each(file, &held->files)
		sm_held_file_close(held, file);
	sm_for_each(runtime, &held->runtimes)
		sm_held_runtime_close(runtime);
	sm_table_free(&held->files);
	sm_table_free(&held->runtimes);
}

bool sm_held_file_was_overwritten(const struct sm_held_file *file)
{
	struct stat now;
	return fstat(file->fd, &now) || now.st_size != file->status.st_size ||
	       now.st_mtim.tv_sec != file->status.st_mtim.tv_sec ||
	       now.st_mtim.tv_nsec != file->status.st_mtim.tv_nsec;
}

static bool is_spoilt(const struct sm_held_file *file)
{
	return file->copy < 0 && sm_held_file_was_overwritten(file);
}

bool sm_held_files_changed(struct sm_held_files *held)
{
	bool changed = false;
	pthread_mutex_lock(&held->lock);
	sm_for_each(file, &held->files)
		changed |= is_spoilt(file);
	pthread_mutex_unlock(&held->lock);
	return changed;
}

static bool is_file_of(const struct sm_held_file *file, const struct sm_binary *binary)
{
	if (*binary->build_id)
		return strcmp(file->build_id, binary->build_id) == 0;
	return binary->places.count && file->key.inode == binary->places.items[0].inode &&
	       file->key.generation == binary->places.items[0].inode_generation;
}

static int find_descriptor(struct sm_held_files *held, const struct sm_binary *binary)
{
	int fd = -1;
	pthread_mutex_lock(&held->lock);
	sm_for_each(file, &held->files)
		if (fd < 0 && is_file_of(file, binary) && !is_spoilt(file))
			fd = file->copy >= 0 ? file->copy : file->fd;
	pthread_mutex_unlock(&held->lock);
	return fd;
}

struct sm_error *sm_held_open(struct sm_held_files *held, const struct sm_binary *binary,
			      struct sm_elf **ret)
{
	int fd = binary->role == SM_BINARY_PROGRAM ? find_descriptor(held, binary) : -1;
	if (fd < 0)
		return NULL;
	SM_AUTO_FREE char *path = sm_format("/proc/self/fd/%d", fd), *name = strdup(binary->name);
	enum sm_elf_outcome outcome;
	SM_TRY_ALLOC(path && name);
	SM_TRY(sm_elf_open(path, &outcome, ret));
	/* Messages, and the search for files that lie beside it, go by the recorded path. */
	if (*ret) {
		free((*ret)->path);
		(*ret)->path = sm_take(name);
	}
	return NULL;
}

struct sm_held_runtime sm_held_runtime_of(struct sm_held_files *held, uint32_t pid)
{
	pthread_mutex_lock(&held->lock);
	const struct sm_held_runtime *known = sm_table_find(&held->runtimes, &pid);
	struct sm_held_runtime runtime = known ? *known : sm_plain_runtime(pid);
	pthread_mutex_unlock(&held->lock);
	return runtime;
}

char *sm_held_temporary_path(struct sm_held_files *held, uint32_t pid, const char *prefix,
			     const char *suffix)
{
	struct sm_held_runtime runtime = sm_held_runtime_of(held, pid);
	if (runtime.folder < 0)
		return sm_format("/tmp/%s%" PRIu32 "%s", prefix, runtime.inner_pid, suffix);
	return sm_format("/proc/self/fd/%d/%s%" PRIu32 "%s", runtime.folder, prefix,
			 runtime.inner_pid, suffix);
}
