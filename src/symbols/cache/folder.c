#include "symbols/cache/folder.h"

#include "base/text.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDING ".lines"

/* After so many seconds an unfinished file is taken for that of a run that was killed. */
enum { LONGEST_WRITE = 600 };

char *sm_cache_path(const char *folder, const char *build_id)
{
	return sm_format("%s/%s" ENDING, folder, build_id);
}

bool sm_cache_prepare(const char *folder)
{
	char path[PATH_MAX];
	size_t length = strlen(folder);
	for (size_t end = 1; end <= length && length < sizeof(path); end++) {
		if (end < length && folder[end] != '/')
			continue;
		*(char *)mempcpy(path, folder, end) = '\0';
		mkdir(path, 0700);
	}
	struct stat status;
	return stat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
	       access(folder, W_OK | X_OK) == 0;
}

static bool is_ours(const char *name, size_t *id_length)
{
	*id_length = strspn(name, "0123456789abcdef");
	return *id_length ? strcmp(name + *id_length, ENDING) == 0
			  : sm_starts_with(name, ".stackmill-") && sm_ends_with(name, ".tmp");
}

static int newest_first(const void *left, const void *right)
{
	const struct sm_cache_file *a = left, *b = right;
	if (a->last_used.tv_sec != b->last_used.tv_sec)
		return SM_COMPARE(b->last_used.tv_sec, a->last_used.tv_sec);
	int order = SM_COMPARE(b->last_used.tv_nsec, a->last_used.tv_nsec);
	return order ? order : strcmp(a->name, b->name);
}

static void close_listing(DIR **listing)
{
	if (*listing)
		closedir(*listing);
}

struct sm_error *sm_cache_files(const char *folder, struct sm_cache_files *ret)
{
	SM_GUARD(close_listing) DIR *listing = opendir(folder);
	if (!listing)
		return errno == ENOENT ? NULL : sm_error_system(folder, "list");
	for (const struct dirent *item; (item = readdir(listing));) {
		struct sm_cache_file file = { 0 };
		struct stat status;
		if (!is_ours(item->d_name, &file.id_length) ||
		    fstatat(dirfd(listing), item->d_name, &status, AT_SYMLINK_NOFOLLOW) ||
		    S_ISDIR(status.st_mode))
			continue;
		memcpy(file.name, item->d_name, strnlen(item->d_name, NAME_MAX));
		file.size = (uint64_t)status.st_size;
		file.last_used = status.st_mtim;
		SM_TRY_ALLOC(sm_vec_push(ret, file));
	}
	sm_vec_sort(ret, newest_first);
	return NULL;
}

struct sm_error *sm_cache_evict(const char *folder, uint64_t room)
{
	SM_AUTO_VEC struct sm_cache_files files = { 0 };
	SM_TRY(sm_cache_files(folder, &files));
	uint64_t total = 0;
	sm_for_each(file, &files) {
		total += file->id_length ? file->size : 0;
		bool stays = file->id_length ? total <= room
					     : time(NULL) - file->last_used.tv_sec < LONGEST_WRITE;
		if (stays && room)
			continue;
		SM_AUTO_FREE char *path = sm_format("%s/%s", folder, file->name);
		SM_TRY_ALLOC(path);
		if (unlink(path) && errno != ENOENT)
			return sm_error_system(path, "remove");
	}
	return NULL;
}
