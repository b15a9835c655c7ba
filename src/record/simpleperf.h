/*
 * What Android's simpleperf adds to a perf recording: the symbols of the files that its samples
 * touched, and notes about the run. This outlives the recording, since names are looked up last.
 */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/vec.h"

enum sm_recorded_kind {
	SM_RECORDED_KERNEL,
	SM_RECORDED_MODULE,
	SM_RECORDED_ELF,
	SM_RECORDED_DEX,
	SM_RECORDED_SYMBOL_MAP,
	SM_RECORDED_UNKNOWN,
};

#define SM_UNKNOWN_OFFSET UINT64_MAX

struct sm_recorded_symbol {
	uint64_t start, length;
	const char *name;
};

struct sm_recorded_file {
	const char *path;
	enum sm_recorded_kind kind;
	uint64_t min_address; /* of its code, in the terms of its symbols */
	uint64_t offset;      /* of that address in the file, or SM_UNKNOWN_OFFSET */
	SM_VEC(struct sm_recorded_symbol) symbols;
};

struct sm_simpleperf {
	SM_VEC(struct sm_recorded_file) files; /* by path; or by id, if `is_report` */
	struct sm_cursor meta;		       /* keys and values, each ending in a NUL */
	struct sm_bytes kallsyms;
	bool is_report; /* made from report-sample's output, whose frames are already resolved */
	struct sm_arena arena;
};

/* Accepts NULL. */
void sm_simpleperf_free(struct sm_simpleperf *simpleperf);

/* Reads the feature `file`, or `file2` if `is_protobuf`. Damage fails the cursor. */
struct sm_error *sm_simpleperf_read_files(struct sm_simpleperf *simpleperf, bool is_protobuf,
					  struct sm_cursor *cur);

/* Copies some entries of such a feature. */
struct sm_error *sm_simpleperf_copy_files(struct sm_cursor feature, bool is_protobuf,
					  bool (*is_wanted)(const struct sm_recorded_file *),
					  struct sm_bytes *ret);

void sm_recorded_file_sort(struct sm_recorded_file *file);

/* These give NULL for what is absent, also if their first argument is NULL. */
const struct sm_recorded_file *sm_simpleperf_file(const struct sm_simpleperf *simpleperf,
						  const char *path);
const struct sm_recorded_file *sm_simpleperf_symbol_map(const struct sm_simpleperf *simpleperf,
							uint32_t pid);
const char *sm_simpleperf_meta(const struct sm_simpleperf *simpleperf, const char *key);

/* The last symbol that starts at or below the address, whether or not it reaches that far. */
const struct sm_recorded_symbol *sm_recorded_symbol_below(const struct sm_recorded_file *file,
							  uint64_t address);

static inline bool sm_simpleperf_says(const struct sm_simpleperf *simpleperf, const char *key)
{
	const char *value = sm_simpleperf_meta(simpleperf, key);
	return value && strcmp(value, "true") == 0;
}

/* The address that a file's symbols use for one that lies `distance` into a mapping at `offset`. */
uint64_t sm_recorded_address(const struct sm_recorded_file *file, uint64_t address,
			     uint64_t distance, uint64_t offset);
