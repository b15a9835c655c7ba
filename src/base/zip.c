#include "base/zip.h"

#include "base/sink.h"
#include <errno.h>
#include <time.h>
#include <unistd.h>

/* A stretch of a source, as libzip sees it. */
struct window {
	struct sm_zip *zip;
	struct sm_source *source;
	uint64_t start, size, position;
	zip_int64_t commands;
	zip_error_t error;
};

static zip_int64_t fail(struct window *self, struct sm_error *err)
{
	sm_error_free(self->zip->failure);
	self->zip->failure = err;
	zip_error_set(&self->error, ZIP_ER_INTERNAL, 0);
	return -1;
}

static zip_int64_t read_window(struct window *self, void *data, size_t size)
{
	struct sm_error *err = sm_source_read(self->source, self->start + self->position, data,
					      SM_MIN(size, self->size - self->position), &size);
	self->position += size;
	return err ? fail(self, err) : (zip_int64_t)size;
}

static zip_int64_t write_window(struct window *self, const void *data, size_t size)
{
	struct sm_source *file = self->source;
	struct sm_error *err = lseek(file->fd, (off_t)self->position, SEEK_SET) < 0
				       ? sm_error_system(file->name, "write")
				       : sm_write_all(file->fd, file->name, data, size);
	self->position += size;
	file->size = self->size = SM_MAX(self->size, self->position);
	return err ? fail(self, err) : (zip_int64_t)size;
}

static zip_int64_t seek_window(struct window *self, void *request, size_t size)
{
	zip_int64_t to = zip_source_seek_compute_offset(self->position, self->size, request, size,
							&self->error);
	if (to < 0)
		return -1;
	self->position = (uint64_t)to;
	return 0;
}

static zip_int64_t describe_window(const struct window *self, zip_stat_t *ret)
{
	/* The earliest day that a zip can hold, so that equal files make equal archives. */
	struct tm epoch = { .tm_year = 80, .tm_mday = 1, .tm_hour = 12, .tm_isdst = -1 };
	ret->valid = ZIP_STAT_SIZE | ZIP_STAT_MTIME;
	ret->size = self->size;
	ret->mtime = mktime(&epoch);
	return sizeof(*ret);
}

static zip_int64_t serve(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
	struct window *self = context;
	switch (command) {
	case ZIP_SOURCE_SUPPORTS:
		return self->commands;
	case ZIP_SOURCE_OPEN:
	case ZIP_SOURCE_BEGIN_WRITE:
		self->position = 0;
		return 0;
	case ZIP_SOURCE_READ:
		return read_window(self, data, size);
	case ZIP_SOURCE_WRITE:
		return write_window(self, data, size);
	case ZIP_SOURCE_SEEK:
	case ZIP_SOURCE_SEEK_WRITE:
		return seek_window(self, data, size);
	case ZIP_SOURCE_TELL:
	case ZIP_SOURCE_TELL_WRITE:
		return (zip_int64_t)self->position;
	case ZIP_SOURCE_STAT:
		return describe_window(self, data);
	case ZIP_SOURCE_ERROR:
		return zip_error_to_data(&self->error, data, size);
	case ZIP_SOURCE_FREE:
		free(self);
		return 0;
	default:
		return 0;
	}
}

/* NULL without memory. */
static zip_source_t *new_window(struct window window)
{
	struct window *copy = malloc(sizeof(*copy));
	if (!copy)
		return NULL;
	*copy = window;
	zip_source_t *source = zip_source_function_create(serve, copy, NULL);
	if (!source)
		free(copy);
	return source; /* NOLINT(clang-analyzer-unix.Malloc): it owns the copy */
}

struct sm_error *sm_zip_error(struct sm_zip *zip, const char *member, zip_error_t *error)
{
	if (zip->failure)
		return sm_take(zip->failure);
	if (zip_error_code_zip(error) == ZIP_ER_MEMORY || errno == ENOMEM)
		return sm_error_no_memory();
	if (!member)
		return sm_error_bad_data(zip->name, SM_NO_OFFSET,
					 "the zip file is cut short or damaged (%s)",
					 zip_error_strerror(error));
	return sm_error_bad_data(zip->name, SM_NO_OFFSET, "its member %s cannot be read (%s)",
				 member, zip_error_strerror(error));
}

static struct sm_error *open_window(struct sm_zip *zip, struct sm_source *source,
				    zip_int64_t commands, int flags)
{
	SM_GUARD(zip_error_fini) zip_error_t error = { 0 };
	zip_source_t *window = new_window(
		(struct window){ zip, source, .size = source->size, .commands = commands });
	SM_TRY_ALLOC(window);
	errno = 0;
	if ((zip->handle = zip_open_from_source(window, flags, &error)))
		return NULL;
	zip_source_free(window);
	return sm_zip_error(zip, NULL, &error);
}

struct sm_error *sm_zip_open(struct sm_zip *zip, struct sm_source *source)
{
	return open_window(zip, source, ZIP_SOURCE_SUPPORTS_SEEKABLE, ZIP_RDONLY);
}

struct sm_error *sm_zip_create(struct sm_zip *zip, struct sm_source *temporary)
{
	return open_window(zip, temporary, ZIP_SOURCE_SUPPORTS_WRITABLE, ZIP_TRUNCATE);
}

/* Nothing but our sources and memory can fail libzip in writing, though it may not say which. */
static struct sm_error *writing_error(struct sm_zip *zip)
{
	return zip->failure ? sm_take(zip->failure) : sm_error_no_memory();
}

struct sm_error *sm_zip_add(struct sm_zip *zip, const char *member, struct sm_source *source,
			    uint64_t start, uint64_t size)
{
	zip_source_t *window = new_window((struct window){
		zip, source, start, size, .commands = ZIP_SOURCE_SUPPORTS_READABLE });
	SM_TRY_ALLOC(window);
	zip_int64_t index = zip_file_add(zip->handle, member, window, ZIP_FL_ENC_UTF_8);
	if (index < 0)
		zip_source_free(window);
	if (index < 0 ||
	    zip_set_file_compression(zip->handle, (zip_uint64_t)index, ZIP_CM_STORE, 0) ||
	    zip_file_set_external_attributes(zip->handle, (zip_uint64_t)index, 0, ZIP_OPSYS_UNIX,
					     0100644U << 16))
		return writing_error(zip);
	return NULL;
}

struct sm_error *sm_zip_finish(struct sm_zip *zip)
{
	if (zip_close(zip->handle))
		return writing_error(zip);
	zip->handle = NULL;
	return sm_take(zip->failure);
}

void sm_zip_close(struct sm_zip *zip)
{
	if (zip->handle)
		zip_discard(zip->handle);
	sm_error_free(zip->failure);
}
