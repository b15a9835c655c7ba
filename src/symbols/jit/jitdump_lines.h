/* The source lines of a jitdump's pieces of code. */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "record/jitdump.h"

struct sm_jit_line {
	uint64_t offset; /* in the code, from which on it holds */
	uint32_t number;
	const char *source;
};

/* The scripts whose names have one length. */
struct sm_jit_scripts {
	size_t key;
	const char *first;
	bool has_others;
};

/* For one dump. All zeros is a new one. */
struct sm_jit_lines {
	SM_VEC_FIELDS(struct sm_jit_line); /* of the latest piece that was read */
	SM_TABLE(struct sm_jit_scripts) by_length;
	struct sm_arena arena;
};

void sm_jit_lines_free(struct sm_jit_lines *lines);

/* To call for every piece, whether or not its lines are wanted. */
struct sm_error *sm_jit_lines_notice(struct sm_jit_lines *lines, const struct sm_jitdump *dump,
				     const struct sm_jit_code *code);

/* Leaves none if they are garbled beyond repair. They last as long as `code`. */
struct sm_error *sm_jit_lines_read(struct sm_jit_lines *lines, const struct sm_jitdump *dump,
				   const struct sm_jit_code *code);

/* The last that starts at or before the offset. Its `source` is NULL if there is none. */
struct sm_jit_line sm_jit_line_at(const struct sm_jit_lines *lines, uint64_t offset);
