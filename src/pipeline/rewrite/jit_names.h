/*
 * The names of JIT code in a remapped recording. Perf maps and jitdumps list real addresses, so
 * they are of no use afterwards. Instead the survey names the positions that samples touch, and
 * each function becomes a mapping that has its name for a path. In it, positions are merely
 * numbered.
 */
#pragma once

#include "pipeline/draft/draft.h"
#include "pipeline/rewrite/layout.h"

struct sm_jit_function {
	uint32_t file;
	const char *path;
	uint64_t start, length;
};

struct sm_jit_position {
	struct sm_jit_position_key {
		uint64_t file, position;
	} key;
	uint32_t mapping, location; /* in the survey's profile */
	uint64_t moved;		    /* 0 if it moves with its mapping */
};

/* All zeros is a new one. */
struct sm_jit_names {
	SM_TABLE(struct sm_jit_position) positions;
	SM_VEC(struct sm_jit_function) functions; /* by file */
	struct sm_arena arena;
};

void sm_jit_names_free(struct sm_jit_names *names);

/* The survey. It ignores what is not JIT code. */
struct sm_error *sm_jit_names_touch(struct sm_jit_names *names, const struct sm_profile *profile,
				    const struct sm_extent *extent, uint64_t address);
struct sm_error *sm_jit_names_finish_survey(struct sm_jit_names *names, struct sm_draft *draft,
					    struct sm_layout *layout, const char *file);

/* The new address, or 0 for what is in none of the functions. */
uint64_t sm_jit_names_address(const struct sm_jit_names *names, const struct sm_profile *profile,
			      const struct sm_extent *extent, uint64_t address);
