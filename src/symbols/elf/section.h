/* The bytes of a section that may be compressed. Once it is located, any thread may read it. */
#pragma once

#include "symbols/elf/file.h"

/* All zeros is an empty section. */
struct sm_stored_section {
	uint32_t compression; /* ELFCOMPRESS_*, or 0 */
	bool is_mapped;	      /* so that its pages can be dropped, and come back when touched */
	const uint8_t *bytes;
	size_t stored_size;
	uint64_t size;
};

/* False for damage. */
bool sm_section_locate(const struct sm_elf *file, Elf_Scn *section, struct sm_stored_section *ret);

/* Says that a part of the stored bytes is not needed soon, and need not stay in memory. */
void sm_section_release(const struct sm_stored_section *section, size_t from, size_t to);

/* Expands a section from front to back. */
struct sm_section_stream {
	struct sm_stored_section section;
	uint64_t expanded; /* so far */
	size_t consumed, released;
	struct inflate_state *zlib;
	struct ZSTD_DCtx_s *zstd;
	bool damaged;
};

/* Close `ret` whether or not this succeeds. */
struct sm_error *sm_section_stream_open(const struct sm_stored_section *section,
					struct sm_section_stream *ret);
void sm_section_stream_close(struct sm_section_stream *stream);

/*
 * Fills `ret` with the next `size` bytes, or sets `damaged`. The checksum comes last, so no byte is
 * to be trusted before all were read.
 */
struct sm_error *sm_section_stream_read(struct sm_section_stream *stream, size_t size,
					uint8_t *ret);
