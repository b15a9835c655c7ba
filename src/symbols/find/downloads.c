#include "symbols/find/downloads.h"

#include "symbols/find/finder.h"
#include <time.h>

enum { UPDATE_EVERY_NS = 50 * 1000 * 1000, NS_PER_SECOND = 1000 * 1000 * 1000 };

static void *run_job(void *job)
{
	return sm_parallel(SM_MOST_DOWNLOADS, job);
}

static bool ends_soon(pthread_t thread, void **ret)
{
	struct timespec limit;
	clock_gettime(CLOCK_REALTIME, &limit);
	limit.tv_nsec += UPDATE_EVERY_NS;
	limit.tv_sec += limit.tv_nsec / NS_PER_SECOND;
	limit.tv_nsec %= NS_PER_SECOND;
	return pthread_timedjoin_np(thread, ret, &limit) == 0;
}

struct sm_error *sm_download_side_by_side(const struct sm_search *search,
					  const struct sm_callbacks *callbacks,
					  const struct sm_job *job)
{
	pthread_t thread;
	void *err;
	/* If the system refuses a thread, naming fetches the files itself. */
	if (!search->debuginfod || pthread_create(&thread, NULL, run_job, (void *)job))
		return NULL;
	while (!ends_soon(thread, &err))
		sm_debuginfod_progress(search->debuginfod, callbacks);
	return err ? err : sm_debuginfod_check_cancelled(search->debuginfod);
}

struct sm_error *sm_download_binary(struct sm_binary *binary, const struct sm_search *search)
{
	SM_GUARD(sm_binary_free) struct sm_binary dwz = { 0 };
	SM_TRY(sm_binary_find(binary, search));
	return binary->dwarf ? sm_find_dwz_file(binary->dwarf, search, &dwz) : NULL;
}
