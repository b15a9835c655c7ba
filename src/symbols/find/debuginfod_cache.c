#include "symbols/find/debuginfod_cache.h"

#include "base/util.h"
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

void sm_debuginfod_forget_miss(const char *build_id, const char *file)
{
	/* In the library's order. */
	static const struct {
		const char *variable, *folder;
	} caches[] = {
		{ "DEBUGINFOD_CACHE_PATH", "." },
		{ "HOME", ".debuginfod_client_cache" },
		{ "XDG_CACHE_HOME", "debuginfod_client" },
		{ "HOME", ".cache/debuginfod_client" },
	};

	for (size_t i = 0; i < SM_COUNT_OF(caches); i++) {
		const char *root = secure_getenv(caches[i].variable);
		char path[PATH_MAX];
		struct stat status;
		if (!root ||
		    snprintf(path, sizeof(path), "%s/%s/%s/%s", root, caches[i].folder, build_id,
			     file) >= PATH_MAX ||
		    lstat(path, &status))
			continue;
		if (S_ISREG(status.st_mode) && !status.st_size)
			unlink(path);
		return;
	}
}
