/* Deciding which of the profile's files a recorded mapping shows, and what its build id is. */
#pragma once

#include "profile/profile.h"
#include "record/recording.h"

/* What one recording has said about a path. */
struct sm_known_path {
	sm_string key;
	sm_string build_id;
	bool ids_conflict, is_on_several_devices;
	uint32_t file; /* the first that was mapped without an id of its own, or 0 */
	uint64_t device, inode, inode_generation;
	uint32_t latest_file;
	uint64_t latest_device;
};

struct sm_given_build_id {
	sm_string key; /* a path */
	sm_string build_id;
};

struct sm_catalog {
	struct sm_profile *profile;
	const struct sm_simpleperf *simpleperf; /* NULL if the recording is perf's */
	uint32_t origin;
	bool is_live; /* see struct sm_recording */
	SM_TABLE(struct sm_known_path) paths;
	size_t build_ids_taken;
	sm_string kernel_build_id;
	SM_TABLE(struct sm_given_build_id) given;
};

void sm_catalog_free(struct sm_catalog *catalog);

/* "PATH=HEX" pairs, checked before, for the files that the recording gives no build id. */
struct sm_error *sm_catalog_give_build_ids(struct sm_catalog *catalog, const char *const *pairs);
sm_string sm_catalog_given_build_id(const struct sm_catalog *catalog,
				    const struct sm_file_key *file);

/* Takes in the entries that the recording's table of build ids has gained. */
struct sm_error *sm_catalog_update(struct sm_catalog *catalog,
				   const struct sm_recording *recording);

/* `image` numbers the program that the process runs; its anonymous memory belongs to that alone. */
struct sm_error *sm_catalog_file(struct sm_catalog *catalog, const struct sm_mmap *mmap,
				 bool in_kernel, uint32_t image, uint32_t *ret);

struct sm_error *sm_catalog_kernel_symbol(struct sm_catalog *catalog,
					  const struct sm_ksymbol *symbol, uint32_t *ret);

/* Gives files the build ids that came after their mappings, as they do in pipe mode. */
void sm_catalog_finish(struct sm_catalog *catalog);
