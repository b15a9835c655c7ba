/*
 * The table by which Go's runtime walks and names its own stacks, its "pclntab", from Go 1.18 on.
 * Stripping leaves it in place. It is read where it lies, and any thread may read it.
 */
#pragma once

#include "base/cursor.h"

/* All zeros is a table with no functions. */
struct sm_go_table {
	struct sm_cursor names;	     /* of functions */
	struct sm_cursor unit_files; /* for each package's file numbers, offsets in `files` */
	struct sm_cursor files;
	struct sm_cursor series;
	struct sm_cursor functions;    /* their index, sorted by address, and then their records */
	struct sm_cursor inline_trees; /* empty if they were not found */
	uint64_t text;		       /* the address that entries count from */
	uint32_t function_count;
	uint8_t instruction_size; /* the least */
	bool has_start_lines;	  /* since Go 1.20 */
};

enum {
	SM_GO_TOP_FRAME = 1,
	SM_GO_WRITES_SP = 2, /* in ways that its frame sizes do not show */
	SM_GO_ASSEMBLY = 4,
};

#define SM_GO_NO_TREE UINT32_MAX

struct sm_go_function {
	const char *name;
	uint64_t entry;
	uint32_t size; /* up to the next entry, so with padding */
	uint32_t start_line;
	uint32_t first_file; /* of its package, in `unit_files` */
	uint32_t inline_tree;
	/* Series, or 0. The C functions that Go's own linker lists have none. */
	uint32_t frame_sizes, file_numbers, lines, inline_indexes;
	uint8_t flags;
};

/* These are false or NULL for what is absent or damaged. */
bool sm_go_function_numbered(const struct sm_go_table *table, uint32_t number,
			     struct sm_go_function *ret);
bool sm_go_function_at(const struct sm_go_table *table, uint64_t address,
		       struct sm_go_function *ret);
const char *sm_go_file(const struct sm_go_table *table, const struct sm_go_function *function,
		       int32_t number);

struct sm_go_inlined_call {
	const char *name;
	uint32_t start_line;
	uint32_t call_offset; /* of an instruction that has the call's file, line and index */
};

bool sm_go_inlined_call(const struct sm_go_table *table, const struct sm_go_function *function,
			int32_t index, struct sm_go_inlined_call *ret);

/* A series gives a value to each instruction of a function, in runs that start at its entry. */
struct sm_go_run {
	uint32_t end;
	int32_t value;
};

struct sm_go_series {
	struct sm_cursor bytes;
	struct sm_go_run run;
	uint32_t function_size;
	uint8_t instruction_size;
};

/* Stands before the first run. */
struct sm_go_series sm_go_series(const struct sm_go_table *table,
				 const struct sm_go_function *function, uint32_t series);
bool sm_go_next_run(struct sm_go_series *series);
