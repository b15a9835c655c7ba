#include "base/file.h"

#include "base/limits.h"
#include <fcntl.h>
#include <unistd.h>

enum { READ_SIZE = 256 << 10 };

int sm_open_regular(const char *path, struct stat *status)
{
	if (stat(path, status) || !S_ISREG(status->st_mode))
		return -1;
	/* The path may have been replaced since. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0 || (fstat(fd, status) == 0 && S_ISREG(status->st_mode)))
		return fd;
	close(fd);
	return -1;
}

struct sm_error *sm_read_source(struct sm_source *source, struct sm_bytes *ret)
{
	ret->count = 0;
	SM_TRY_ALLOC(sm_vec_reserve(ret, source->size + READ_SIZE + 1));
	for (size_t got = READ_SIZE; got == READ_SIZE; ret->count += got) {
		if (!source->seekable)
			SM_TRY(sm_check_limit(source->name, SM_NO_OFFSET,
					      "its size, as it is compressed or a pipe,",
					      ret->count, SM_LARGEST_SIDE_FILE));
		SM_TRY_ALLOC(sm_vec_reserve(ret, READ_SIZE + 1));
		SM_TRY(sm_source_read(source, ret->count, ret->items + ret->count, READ_SIZE,
				      &got));
	}
	ret->items[ret->count] = '\0';
	return NULL;
}

struct sm_error *sm_read_file(const char *path, struct sm_bytes *ret)
{
	struct sm_source *source;
	SM_TRY(sm_source_open(path, &source));
	struct sm_error *err = sm_read_source(source, ret);
	sm_source_close(source);
	return err;
}

struct sm_error *sm_read_file_if_present(const char *path, struct sm_bytes *ret)
{
	struct stat status;
	ret->count = 0;
	int fd = sm_open_regular(path, &status);
	if (fd < 0)
		return NULL;

	struct sm_source *source = NULL;
	struct sm_error *err = sm_source_open_fd(fd, path, &source);
	if (!err)
		err = sm_read_source(source, ret);
	sm_source_close(source);
	close(fd);
	if (!err || sm_error_code(err) == SM_ERROR_NO_MEMORY)
		return err;
	sm_error_free(err);
	ret->count = 0;
	return NULL;
}

char *sm_next_line(struct sm_bytes *text, size_t *position)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";

	if (*position >= text->count)
		return NULL;
	char *line = (char *)text->items + *position;
	char *end = line + strcspn(line, "\r\n");
	*position += (size_t)(end - line) + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);

	while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	*end = '\0';
	return sm_starts_with(line, byte_order_mark) ? line + strlen(byte_order_mark) : line;
}
