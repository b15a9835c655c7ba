/* Reading files that a recording names, and that may be anything. */
#pragma once

#include "base/source.h"
#include "base/vec.h"
#include <sys/stat.h>

/* Opens a regular file, or gives -1. A device or a FIFO is never opened: that alone can act. */
int sm_open_regular(const char *path, struct stat *status);

/* Reads all of a file or pipe, decompressed. A NUL follows the bytes, and is not counted. */
struct sm_error *sm_read_file(const char *path, struct sm_bytes *ret);
struct sm_error *sm_read_source(struct sm_source *source, struct sm_bytes *ret);

/* The same for a regular file that may be absent or unreadable, which leaves `ret` empty. */
struct sm_error *sm_read_file_if_present(const char *path, struct sm_bytes *ret);

/* Cuts the next line out of `text` in place, without its line break and trailing blanks. */
char *sm_next_line(struct sm_bytes *text, size_t *position);
