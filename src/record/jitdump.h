/* jit-PID.dump, in which a JIT compiler logs each piece of code with its time, name and lines. */
#pragma once

#include "base/bundle.h"
#include "base/cursor.h"
#include "base/source.h"
#include "base/vec.h"

/* Bytes of the file. */
struct sm_jit_span {
	uint64_t position, size;
};

struct sm_jitdump {
	struct sm_source *source;
	int fd;
	bool swap;
	bool counts_cycles; /* its times are the CPU's counter, and not CLOCK_MONOTONIC */
	bool is_from_v8;
	uint64_t offset;
	bool damaged; /* it ended at an entry that makes no sense; a cut one is usual */
	struct sm_bytes entry;

	/* What came for the next piece of code. */
	struct sm_bytes lines;
	uint64_t lines_address, line_count;
	struct sm_jit_span eh_frame;
};

/* A piece of code that was put at `address`, or moved there. */
struct sm_jit_code {
	uint64_t time, address, size;
	uint64_t index; /* the same for a piece and its moves */
	bool moved;
	uint64_t old_address; /* if moved; the rest is set only if not */
	uint64_t position;    /* of its bytes in the file */
	const char *name;
	struct sm_cursor lines; /* `line_count` entries, and then perhaps padding */
	uint64_t line_count;
	/* It counts addresses as if it followed the code, at the next multiple of 8. */
	struct sm_jit_span eh_frame;
};

/* Whether a mapping's path is that of a jitdump, which its process maps to announce it. */
bool sm_is_jitdump_path(const char *path);

/* Takes `fd` over. Close `ret` in any case; its `source` is NULL if the file is no jitdump. */
struct sm_error *sm_jitdump_open(int fd, const char *name, struct sm_jitdump *ret);
/* The same for a source. */
struct sm_error *sm_jitdump_open_source(struct sm_source *source, struct sm_jitdump *ret);
/* The same, by where it was found before. `source` is NULL too if the file is absent. */
struct sm_error *sm_jitdump_open_path(struct sm_bundle *bundle, const char *path,
				      struct sm_jitdump *ret);

void sm_jitdump_close(struct sm_jitdump *dump);

/* What `ret` points to lasts until the next call. Its size is 0 at the end. */
struct sm_error *sm_jitdump_next(struct sm_jitdump *dump, struct sm_jit_code *ret);
