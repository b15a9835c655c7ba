#include "record/manifest.h"

#include "base/limits.h"
#include "record/change.h"

enum {
	UNPACKED_FREELY = 1 << 30,
	SIDE_FILE_EXPANSION = 100, /* binaries reach 10 at best; a recording's stacks much more */
	COST_OF_FILE = 4096,	   /* on disk, however small it is */
};

static struct sm_error *check_size(sm_packed_file *const *files, size_t count, const char *name,
				   const char *what, uint64_t allowance)
{
	uint64_t total = count * COST_OF_FILE;
	for (size_t i = 0; i < count; i++)
		total = sm_saturating_add(total, files[i]->size);
	return sm_check_limit(name, SM_NO_OFFSET, what, total, UNPACKED_FREELY + allowance);
}

static bool has_sound_answers(const sm_manifest *manifest)
{
	struct sm_need last = { 0 };
	for (size_t i = 0; i < manifest->n_answers; i++) {
		struct sm_need need = sm_need_of(manifest->answers[i]);
		if (manifest->answers[i]->file >= manifest->n_files ||
		    sm_compare_needs(&last, &need) > 0)
			return false;
		last = need;
	}
	return true;
}

static bool has_sound_build_ids(const sm_manifest *manifest)
{
	for (size_t i = 0; i < manifest->n_build_ids; i++) {
		const char *equals = strrchr(manifest->build_ids[i], '=');
		if (!equals || !sm_build_id_parse(equals + 1, &(struct sm_build_id){ 0 }))
			return false;
	}
	return true;
}

struct sm_error *sm_manifest_check(const sm_manifest *manifest, const char *name, uint64_t size)
{
	if (manifest && manifest->version > SM_ARCHIVE_VERSION)
		return sm_error_bad_data(name, SM_NO_OFFSET,
					 "it is an archive of version %" PRIu32
					 ", and this stackmill reads up to %d; use a newer one",
					 manifest->version, SM_ARCHIVE_VERSION);
	if (!manifest || !manifest->version || !manifest->n_recording ||
	    !has_sound_answers(manifest) || !has_sound_build_ids(manifest))
		return sm_error_bad_data(name, SM_NO_OFFSET, "its manifest is damaged");
	SM_TRY(check_size(manifest->recording, manifest->n_recording, name,
			  "the size of its recording", size * SM_LARGEST_EXPANSION));
	return check_size(manifest->files, manifest->n_files, name, "the size of its side files",
			  size * SIDE_FILE_EXPANSION);
}
