/*
 * The cache's folder, with one file for each build id. Runs share it without locks: a file appears
 * whole or not at all, and one that is removed stays readable for those that have it open.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include <limits.h>
#include <time.h>

struct sm_cache {
	const char *folder; /* NULL for no cache */
	uint64_t limit;	    /* on the sum of its files, in bytes */
};

/* A path to free, or NULL without memory. */
char *sm_cache_path(const char *folder, const char *build_id);

/* Creates the folder if need be. False if nothing can be stored there. */
bool sm_cache_prepare(const char *folder);

struct sm_cache_file {
	char name[NAME_MAX + 1];
	size_t id_length; /* of the build id that the name begins with; 0 for an unfinished file */
	uint64_t size;
	struct timespec last_used;
};

struct sm_cache_files {
	SM_VEC_FIELDS(struct sm_cache_file);
};

/* Only the files that are ours, the most recently used first. A missing folder has none. */
struct sm_error *sm_cache_files(const char *folder, struct sm_cache_files *ret);

/* Keeps the most recently used files that fit into `room`. With 0, it keeps nothing at all. */
struct sm_error *sm_cache_evict(const char *folder, uint64_t room);
