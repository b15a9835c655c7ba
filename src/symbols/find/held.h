/*
 * Files that a recorder keeps open from when they were mapped, so that they have their names after
 * they are deleted or rebuilt, or their container has gone. Any thread may use these functions.
 */
#pragma once

#include "base/table.h"
#include "symbols/find/binary.h"
#include <pthread.h>

struct sm_held_file {
	struct sm_held_key {
		uint64_t device, inode;
		uint64_t generation; /* raised by one for each time that it was overwritten */
	} key;
	int fd;
	int copy;	    /* of its bytes, in memory, or -1 */
	struct stat status; /* when it was opened */
	char build_id[2 * SM_BUILD_ID_SIZE + 1];
	uint64_t last_mapped;
};

/* Where a process names its JIT code: in its own /tmp, under its own idea of its pid. */
struct sm_held_runtime {
	uint32_t key; /* its pid, as recorded */
	uint32_t inner_pid;
	int folder;  /* -1 if it is our /tmp */
	int jitdump; /* or -1 */
	uint64_t looked_at;
};

static inline struct sm_held_runtime sm_plain_runtime(uint32_t pid)
{
	return (struct sm_held_runtime){ pid, pid, -1, -1 };
}

/* Starts as { PTHREAD_MUTEX_INITIALIZER }. Whoever changes the tables takes the lock. */
struct sm_held_files {
	pthread_mutex_t lock;
	SM_TABLE(struct sm_held_file) files;
	SM_TABLE(struct sm_held_runtime) runtimes;
	uint64_t bytes_copied;
};

void sm_held_files_free(struct sm_held_files *held);

/* These three need the lock. Closing gives false, for sm_table_retain(). */
bool sm_held_file_close(struct sm_held_files *held, const struct sm_held_file *file);
bool sm_held_runtime_close(const struct sm_held_runtime *runtime);
bool sm_held_file_was_overwritten(const struct sm_held_file *file);

/* Whether any file that has no copy was overwritten, so that what has it mapped is misled. */
bool sm_held_files_changed(struct sm_held_files *held);

/* Leaves `ret` NULL unless the very file that ran is held. */
struct sm_error *sm_held_open(struct sm_held_files *held, const struct sm_binary *binary,
			      struct sm_elf **ret);

struct sm_held_runtime sm_held_runtime_of(struct sm_held_files *held, uint32_t pid);

/* The path, to free, of /tmp/PREFIX<pid>SUFFIX as that process sees it. NULL without memory. */
char *sm_held_temporary_path(struct sm_held_files *held, uint32_t pid, const char *prefix,
			     const char *suffix);
