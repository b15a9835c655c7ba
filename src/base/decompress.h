/* Streaming gzip and zstd decompression, of any number of members or frames. */
#pragma once

#include "base/error.h"

enum sm_compression {
	SM_COMPRESSION_NONE,
	SM_COMPRESSION_GZIP,
	SM_COMPRESSION_ZSTD,
};

enum sm_compression sm_compression_of(const uint8_t *head, size_t size);

struct sm_decompressor;

/* Supplies compressed bytes; none means the end. */
typedef struct sm_error *sm_refill(void *context, void *buffer, size_t size, size_t *ret);

/* `name` is for errors, and must outlive the decompressor. */
struct sm_error *sm_decompressor_new(enum sm_compression compression, const char *name,
				     sm_refill *refill, void *context,
				     struct sm_decompressor **ret);

/* Gives fewer than `size` bytes only at the end, and then sets `cut` if that came too early. */
struct sm_error *sm_decompressor_read(struct sm_decompressor *decompressor, void *buffer,
				      size_t size, bool *cut, size_t *ret);

/* Accepts NULL. */
void sm_decompressor_free(struct sm_decompressor *decompressor);
