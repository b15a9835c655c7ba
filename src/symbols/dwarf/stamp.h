/* A number that changes when the files that an index was made from do. */
#pragma once

#include "base/index.h"
#include <sys/stat.h>

/* Not the inode, so that a cache can be copied along with the files, as into a container. */
static inline uint64_t sm_stamp_add(uint64_t stamp, const struct stat *status)
{
	int64_t facts[] = { status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec };
	return XXH3_64bits_withSeed(facts, sizeof(facts), stamp);
}
