#include "symbols/find/search.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "symbols/elf/file.h"
#include <errno.h>
#include <stackmill/cache.h>
#include <sys/stat.h>
#include <unistd.h>

static struct sm_error *check_folder(const char *path)
{
	struct stat status;
	if (!path)
		return NULL;
	if (stat(path, &status) == 0) {
		if (S_ISDIR(status.st_mode))
			return NULL;
		errno = ENOTDIR;
	}
	return sm_error_system(path, "search for symbols");
}

static struct sm_error *check_file(const char *path)
{
	return path && access(path, R_OK) ? sm_error_system(path, "open") : NULL;
}

struct sm_error *sm_search_init(const struct sm_convert_opts *opts, struct sm_search *ret)
{
	*ret = (struct sm_search){
		.symbols = opts->symbols,
		.threads = sm_thread_count(opts->threads),
		.symfs = opts->symfs,
		.kallsyms = opts->kallsyms,
		.vmlinux = opts->vmlinux,
		.symdir_paths = opts->symdirs,
		.cache_dir = opts->cache_dir && *opts->cache_dir ? opts->cache_dir : NULL,
		.cache_size = opts->cache_size ? opts->cache_size : SM_DEFAULT_CACHE_SIZE
	};
	uname(&ret->host);
	SM_TRY(sm_read_notes_build_id("/sys/kernel/notes", ret->host_kernel_id));
	SM_TRY(check_folder(opts->symfs));
	SM_TRY(check_file(opts->kallsyms));
	SM_TRY(check_file(opts->vmlinux));
	for (const char *const *folder = opts->symdirs; folder && *folder; folder++)
		SM_TRY(check_folder(*folder));
	if (opts->symdirs)
		SM_TRY(sm_symdirs_new(opts->symdirs, &ret->symdirs));
	SM_TRY(sm_debuginfod_new(opts->callbacks, &ret->debuginfod));

	const char *cache = secure_getenv("PERF_BUILDID_DIR"), *home = secure_getenv("HOME");
	if (cache && *cache)
		SM_TRY_ALLOC(ret->perf_cache = strdup(cache));
	else if (home && *home)
		SM_TRY_ALLOC(ret->perf_cache = sm_format("%s/.debug", home));
	return NULL;
}

void sm_search_free(struct sm_search *search)
{
	sm_symdirs_free(search->symdirs);
	sm_debuginfod_free(search->debuginfod);
	free(search->perf_cache);
}

bool sm_search_may_open(const struct sm_search *search, const struct sm_bundle *bundle,
			const char *path)
{
	for (const char *const *folder = search->symdir_paths; folder && *folder; folder++)
		if (sm_may_open(bundle, *folder, path))
			return true;
	return sm_may_open(bundle, search->symfs, path) ||
	       sm_may_open(bundle, search->vmlinux, path);
}

char *sm_build_id_path(const char *root, const char *build_id, const char *suffix)
{
	return sm_format("%s/.build-id/%.2s/%s%s", root, build_id, build_id + 2, suffix);
}

struct sm_error *sm_read_notes_build_id(const char *path, char *ret)
{
	SM_AUTO_VEC struct sm_bytes notes = { 0 };
	SM_TRY(sm_read_file_if_present(path, &notes));
	sm_build_id_from_notes(notes.items, notes.count, ret);
	return NULL;
}

bool sm_recorded_on_this_kernel(const struct sm_search *search, const struct sm_profile *profile,
				const struct sm_origin *origin)
{
	const char *build_id =
		sm_string_of(profile, sm_file_of(profile, origin->kernel)->key.build_id);
	if (*build_id && *search->host_kernel_id)
		return sm_build_ids_equal(build_id, search->host_kernel_id);
	return strcmp(sm_string_of(profile, origin->release), search->host.release) == 0;
}
