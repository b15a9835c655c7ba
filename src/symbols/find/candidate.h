/* Judging the files that a search comes across, and keeping those that add something. */
#pragma once

#include "symbols/find/binary.h"

struct sm_finder {
	struct sm_binary *binary;
	const struct sm_search *search;
	char build_id[2 * SM_BUILD_ID_SIZE + 1]; /* the recorded one, else that of the code found */
};

/* Why a file was looked at, which decides what else must speak for it. */
struct sm_lead {
	const struct sm_place *place; /* if only the recording names it */
	const uint32_t *checksum;     /* if a debug link does */
	const char *root;	      /* the tree in which `place` was looked up, or NULL */
	bool is_debug_file;
	bool is_long_shot; /* so that a mismatch is no news */
};

bool sm_finder_lacks_code(const struct sm_finder *finder);
bool sm_finder_lacks_debug_info(const struct sm_finder *finder);

static inline bool sm_finder_is_done(const struct sm_finder *finder)
{
	return !sm_finder_lacks_code(finder) && !sm_finder_lacks_debug_info(finder);
}

/* Takes over `path`, which is NULL if memory ran out. */
struct sm_error *sm_finder_try(struct sm_finder *finder, char *path, struct sm_lead lead);

/* Takes over a file that is known to be the right one. */
void sm_finder_keep(struct sm_finder *finder, struct sm_elf *file);

/* Keeps only the first reason. */
SM_PRINTF(2, 3)
struct sm_error *sm_finder_reject(struct sm_finder *finder, const char *format, ...);
