#include "base/source.h"

#include "base/decompress.h"
#include "base/sink.h"
#include "base/text.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_SIZE = 256 << 10 };

static struct sm_source *new_source(const char *name)
{
	struct sm_source *source = malloc(sizeof(*source));
	if (!source)
		return NULL;
	*source = (struct sm_source){ .name = strdup(name), .fd = -1 };
	if (source->name)
		return source;
	free(source);
	return NULL;
}

static void close_layers(struct sm_source *source)
{
	if (source->owns_fd)
		close(source->fd);
	sm_decompressor_free(sm_take(source->decompressor));
	sm_source_close(sm_take(source->compressed));
}

void sm_source_close(struct sm_source *source)
{
	if (!source)
		return;
	close_layers(source);
	free(source->name);
	free(source);
}

static struct sm_error *read_descriptor(const struct sm_source *source, uint64_t offset,
					uint8_t *buffer, size_t size, size_t *ret)
{
	for (*ret = 0; *ret < size;) {
		off_t at = (off_t)(source->fd_start + offset + *ret);
		ssize_t got = source->seekable ? pread(source->fd, buffer + *ret, size - *ret, at)
					       : read(source->fd, buffer + *ret, size - *ret);
		if (got == 0)
			break;
		if (got > 0)
			*ret += (size_t)got;
		else if (errno != EINTR)
			return sm_error_system(source->name, "read");
	}
	return NULL;
}

static struct sm_error *read_compressed(void *context, void *buffer, size_t size, size_t *ret)
{
	struct sm_source *compressed = context;
	uint64_t offset = compressed->position;
	SM_TRY(sm_source_read(compressed, offset, buffer, size, ret));
	compressed->position = offset + *ret;
	return NULL;
}

/* Reads on from where the stream is. */
static struct sm_error *read_stream(struct sm_source *source, void *buffer, size_t size,
				    size_t *ret)
{
	if (source->decompressor)
		SM_TRY(sm_decompressor_read(source->decompressor, buffer, size, &source->cut, ret));
	else
		SM_TRY(read_descriptor(source, 0, buffer, size, ret));
	source->position += *ret;
	return NULL;
}

struct sm_error *sm_source_read(struct sm_source *source, uint64_t offset, void *buffer,
				size_t size, size_t *ret)
{
	*ret = 0;
	if (source->seekable) {
		if (offset >= source->size)
			return NULL;
		size = SM_MIN(size, source->size - offset);
		if (!source->memory)
			return read_descriptor(source, offset, buffer, size, ret);
		memcpy(buffer, source->memory + offset, size);
		*ret = size;
		return NULL;
	}

	size_t from_head =
		offset < source->head_size ? SM_MIN(size, source->head_size - offset) : 0;
	if (from_head)
		memcpy(buffer, source->head + offset, from_head);
	source->position = SM_MAX(source->position, source->head_size);
	size_t got = 1;
	while (size && got && source->position < offset)
		SM_TRY(read_stream(source, buffer, SM_MIN(size, offset - source->position), &got));
	if (got)
		SM_TRY(read_stream(source, (uint8_t *)buffer + from_head, size - from_head, &got));
	*ret = from_head + got;
	return NULL;
}

static struct sm_error *read_head(struct sm_source *source)
{
	size_t got;
	SM_TRY(sm_source_read(source, 0, source->head, sizeof(source->head), &got));
	source->head_size = got;
	return NULL;
}

/* Takes `source` over, and gives it back or wrapped in what decompresses it. */
static struct sm_error *finish_opening(struct sm_source *source, struct sm_source **ret)
{
	SM_GUARD(sm_source_close_at) struct sm_source *stored = source;
	SM_TRY(read_head(stored));
	enum sm_compression compression = sm_compression_of(stored->head, stored->head_size);
	if (compression == SM_COMPRESSION_NONE) {
		*ret = sm_take(stored);
		return NULL;
	}

	SM_GUARD(sm_source_close_at) struct sm_source *content = new_source(stored->name);
	SM_TRY_ALLOC(content);
	content->modified = stored->modified;
	stored->position = 0;
	content->compressed = sm_take(stored);
	SM_TRY(sm_decompressor_new(compression, content->name, read_compressed, content->compressed,
				   &content->decompressor));
	SM_TRY(read_head(content));
	*ret = sm_take(content);
	return NULL;
}

static struct sm_error *open_descriptor(int fd, bool owned, const char *name,
					struct sm_source **ret)
{
	SM_GUARD(sm_source_close_at) struct sm_source *source = new_source(name);
	if (!source) {
		if (owned)
			close(fd);
		return sm_error_no_memory();
	}
	source->fd = fd;
	source->owns_fd = owned;

	struct stat status;
	if (fstat(fd, &status))
		return sm_error_system(name, "read");
	off_t start = lseek(fd, 0, SEEK_CUR);
	/* The files of /proc claim to be empty, so they are read as streams. */
	if (S_ISREG(status.st_mode) && start >= 0 && status.st_size > start) {
		source->seekable = true;
		source->fd_start = (uint64_t)start;
		source->size = (uint64_t)(status.st_size - start);
		source->modified = status.st_mtime;
	}
	return finish_opening(sm_take(source), ret);
}

struct sm_error *sm_source_open(const char *path, struct sm_source **ret)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? sm_error_system(path, "open") : open_descriptor(fd, true, path, ret);
}

struct sm_error *sm_source_open_fd(int fd, const char *name, struct sm_source **ret)
{
	return open_descriptor(fd, false, name, ret);
}

struct sm_error *sm_source_open_memory(const void *data, size_t size, const char *name,
				       struct sm_source **ret)
{
	struct sm_source *source = new_source(name);
	SM_TRY_ALLOC(source);
	source->memory = data;
	source->size = size;
	source->seekable = true;
	return finish_opening(source, ret);
}

struct sm_error *sm_source_share(const struct sm_source *source, struct sm_source **ret)
{
	SM_TRY_ALLOC(*ret = new_source(source->name));
	char *name = (*ret)->name;
	**ret = *source;
	(*ret)->name = name;
	(*ret)->owns_fd = false;
	return NULL;
}

struct sm_error *sm_source_open_temporary(struct sm_source **ret)
{
	const char *folder = secure_getenv("TMPDIR");
	folder = folder && *folder ? folder : "/var/tmp";
	SM_AUTO_FREE char *path = sm_format("%s/stackmill-XXXXXX", folder);
	SM_GUARD(sm_source_close_at) struct sm_source *source = path ? new_source(path) : NULL;
	SM_TRY_ALLOC(source);

	source->fd = mkostemp(source->name, O_CLOEXEC);
	if (source->fd < 0)
		return sm_error_system(folder,
				       "create a temporary file (TMPDIR chooses the folder)");
	unlink(source->name);
	source->owns_fd = source->seekable = true;
	*ret = sm_take(source);
	return NULL;
}

struct sm_error *sm_source_append(struct sm_source *source, const void *data, size_t size)
{
	SM_TRY(sm_write_all(source->fd, source->name, data, size));
	source->size += size;
	return NULL;
}

struct sm_error *sm_source_spool(struct sm_source *source)
{
	if (source->seekable)
		return NULL;
	SM_GUARD(sm_source_close_at) struct sm_source *spool = NULL;
	SM_TRY(sm_source_open_temporary(&spool));
	SM_AUTO_FREE uint8_t *buffer = malloc(COPY_SIZE);
	SM_TRY_ALLOC(buffer);
	for (size_t got = COPY_SIZE; got == COPY_SIZE;) {
		SM_TRY(sm_source_read(source, spool->size, buffer, COPY_SIZE, &got));
		SM_TRY(sm_source_append(spool, buffer, got));
	}

	close_layers(source);
	source->fd = spool->fd;
	source->size = spool->size;
	source->owns_fd = source->seekable = true;
	spool->owns_fd = false;
	return NULL;
}

void sm_source_progress(const struct sm_source *source, uint64_t offset, uint64_t *done,
			uint64_t *total)
{
	const struct sm_source *stored = source->compressed ? source->compressed : source;
	*done = source->compressed ? stored->position : offset;
	*total = stored->seekable ? stored->size : 0;
}
