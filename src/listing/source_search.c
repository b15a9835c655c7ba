#include "listing/source_search.h"

#include "base/file.h"
#include "base/text.h"
#include <errno.h>
#include <limits.h>
#include <unistd.h>

struct hunt {
	struct sm_source_file *file; /* has the best candidate so far */
	const struct sm_provenance *provenance;
};

struct sm_error *sm_source_opts_check(const struct sm_source_opts *opts)
{
	struct stat status;
	for (const char *const *map = opts->maps; map && *map; map++)
		if (!strchr(*map, '='))
			return sm_error_usage("'%s' is not FROM=TO", *map);
	for (const char *const *folder = opts->folders; folder && *folder; folder++) {
		errno = ENOTDIR;
		if (stat(*folder, &status) || !S_ISDIR(status.st_mode))
			return sm_error_system(*folder, "look for sources in it");
	}
	return NULL;
}

void sm_source_file_free(struct sm_source_file *file)
{
	free(file->found_at);
	sm_vec_free(&file->text);
	sm_vec_free(&file->lines);
}

/*
 * Leaves `ret` empty unless it is a regular file within the limit. Only as much is read as the file
 * claims to have, which for those of /proc is nothing.
 */
static struct sm_error *read_text(const char *path, struct stat *status, struct sm_bytes *ret)
{
	int fd = sm_open_regular(path, status);
	if (fd < 0)
		return NULL;
	size_t size = status->st_size <= SM_LARGEST_SOURCE ? (size_t)status->st_size : 0;
	bool has_room = sm_vec_reserve(ret, size);
	if (has_room && size && read(fd, ret->items, size) == (ssize_t)size)
		ret->count = size;
	close(fd);
	SM_TRY_ALLOC(has_room);
	return NULL;
}

static enum sm_source_state judge(const struct hunt *hunt, const struct sm_bytes *text,
				  int64_t modified)
{
	const struct sm_provenance *provenance = hunt->provenance;
	enum sm_checksum_verdict verdict =
		sm_checksums_judge(&provenance->checksums, hunt->file->path, text);
	if (verdict != SM_CHECKSUM_NONE)
		return verdict == SM_CHECKSUM_EQUAL ? SM_SOURCE_FOUND : SM_SOURCE_CHANGED;
	return provenance->built_by && modified > provenance->built_by ? SM_SOURCE_NEWER
								       : SM_SOURCE_FOUND;
}

/* Takes over `path`, which is NULL if memory ran out. A download is of the very build. */
static struct sm_error *try_path(struct hunt *hunt, char *path, bool is_download)
{
	struct sm_source_file *file = hunt->file;
	SM_GUARD(sm_source_file_free) struct sm_source_file candidate = { file->path, path };
	struct stat status;
	SM_TRY_ALLOC(path);
	if (file->state != SM_SOURCE_FOUND)
		SM_TRY(read_text(path, &status, &candidate.text));
	if (!candidate.text.count)
		return NULL;
	candidate.state = judge(hunt, &candidate.text, is_download ? 0 : status.st_mtime);
	/* A file in doubt gives way only to one that is known to be right. */
	bool is_proven = candidate.state == SM_SOURCE_FOUND &&
			 (is_download || file->state == SM_SOURCE_CHANGED);
	if (file->state == SM_SOURCE_MISSING || is_proven) {
		sm_source_file_free(file);
		*file = candidate;
		candidate.text = (struct sm_bytes){ 0 };
		candidate.found_at = NULL;
	}
	return NULL;
}

/* `folder` is the user's that `path` should lie in, or NULL. */
static struct sm_error *try_within(struct hunt *hunt, const char *folder, char *path)
{
	if (!path || sm_may_open(hunt->provenance->bundle, folder, path))
		return try_path(hunt, path, false);
	free(path);
	return NULL;
}

static struct sm_error *try_map(struct hunt *hunt, const char *map)
{
	const char *path = hunt->file->path, *to = strchr(map, '=') + 1;
	size_t length = (size_t)(to - 1 - map);
	while (length && map[length - 1] == '/')
		length--;
	if (strncmp(path, map, length) != 0 || (length && path[length] && path[length] != '/'))
		return NULL;
	const char *rest = path + length;
	to = *to ? to : ".";
	return try_within(hunt, to,
			  sm_format("%s%s%s", to, *rest && *rest != '/' ? "/" : "", rest));
}

static struct sm_error *try_folder(struct hunt *hunt, const char *folder)
{
	for (const char *end = hunt->file->path; *(end += strspn(end, "/"));
	     end += strcspn(end, "/"))
		SM_TRY(try_within(hunt, folder, sm_format("%s/%s", folder, end)));
	return NULL;
}

/* A carriage return alone ends lines only in a file that has no line feeds. */
static struct sm_error *split_lines(struct sm_source_file *file)
{
	static const char byte_order_mark[] = { '\xef', '\xbb', '\xbf' };

	const char *at = (const char *)file->text.items, *end = at + file->text.count;
	char separator = memchr(at, '\n', file->text.count) ? '\n' : '\r';
	if (file->text.count >= sizeof(byte_order_mark) &&
	    memcmp(at, byte_order_mark, sizeof(byte_order_mark)) == 0)
		at += sizeof(byte_order_mark);
	while (at < end) {
		const char *stop = memchr(at, separator, (size_t)(end - at));
		struct sm_text line = { at, (size_t)((stop ? stop : end) - at) };
		at = stop ? stop + 1 : end;
		line.length -= line.length && line.chars[line.length - 1] == '\r';
		SM_TRY_ALLOC(sm_vec_push(&file->lines, line));
	}
	return NULL;
}

struct sm_error *sm_source_find(struct sm_source_file *file, const struct sm_provenance *provenance,
				struct sm_source_search *search)
{
	const struct sm_source_opts *opts = &search->opts;
	const char *symfs = search->binaries->symfs;
	struct hunt hunt = { file, provenance };
	file->state = SM_SOURCE_MISSING;
	if (strlen(file->path) >= PATH_MAX || search->memory > SM_MOST_SOURCE_MEMORY)
		return NULL;
	for (const char *const *map = opts->maps; map && *map; map++)
		SM_TRY(try_map(&hunt, *map));
	if (symfs)
		SM_TRY(try_within(&hunt, symfs, sm_format("%s/%s", symfs, file->path)));
	SM_TRY(try_within(&hunt, NULL, strdup(file->path)));
	for (const char *const *folder = opts->folders; folder && *folder; folder++)
		SM_TRY(try_folder(&hunt, *folder));
	char *download =
		search->binaries->debuginfod && !sm_is_sealed(provenance->bundle) &&
				file->state != SM_SOURCE_FOUND
			? sm_download_source(&search->downloader, provenance->build_id, file->path)
			: NULL;
	if (download)
		SM_TRY(try_path(&hunt, download, true));
	if (file->text.count)
		SM_TRY(split_lines(file));
	search->memory += file->text.count + file->lines.count * sizeof(*file->lines.items);
	return NULL;
}
