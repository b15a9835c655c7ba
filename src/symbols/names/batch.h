/*
 * The locations of a profile that one source names. Sources work side by side on their own
 * batches, and only read the profile; their results are added to it afterwards.
 */
#pragma once

#include "profile/profile.h"
#include "symbols/names/names.h"

struct sm_symbols_from {
	uint32_t file;
	const char *path;
};

struct sm_location_batch {
	const struct sm_profile *profile;
	const uint32_t *locations; /* sorted by file, then by position */
	size_t count;

	struct sm_names names;			/* its places are locations */
	SM_VEC(struct sm_symbols_from) sources; /* where its files do not share one */
};

void sm_location_batch_free(struct sm_location_batch *batch);

/* The file of its first location. */
static inline const struct sm_file *sm_file_of_batch(const struct sm_location_batch *batch)
{
	const struct sm_profile *profile = batch->profile;
	return &profile->files.items[profile->locations.items[batch->locations[0]].key.file];
}

/* Says where the names of one of its files were read. */
struct sm_error *sm_location_batch_credit(struct sm_location_batch *batch, uint32_t file,
					  const char *path);
struct sm_error *sm_location_batch_commit(const struct sm_location_batch *batch,
					  struct sm_profile *profile);
