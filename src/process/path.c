#include "process/path.h"

struct sm_text sm_path_before_deletion(const char *path)
{
	static const char mark[] = " (deleted)";
	return (struct sm_text){ path,
				 strlen(path) - (sm_ends_with(path, mark) ? strlen(mark) : 0) };
}

bool sm_path_is_anonymous(const char *path)
{
	return !strcmp(path, "//anon") || !strcmp(path, "/anon_hugepage") ||
	       !strcmp(path, "/anon_hugepage (deleted)");
}

bool sm_path_may_be_huge_text(const char *path)
{
	static const char mark[] = ".buildid_";
	const char *found = strstr(sm_base_name(path), mark);
	return sm_path_is_anonymous(path) || (found && found[strlen(mark)]);
}

enum sm_file_kind sm_kind_of_path(const char *path, bool in_kernel)
{
	static const char *const without_file[] = {
		"[heap]",
		"[stack",
		"[anon",
		"/dev/zero",
		"/SYSV",
		"/memfd:",
		SM_JIT_FUNCTION_PREFIX,
		SM_JIT_NAME,
	};

	if (in_kernel)
		return sm_starts_with(path, SM_KERNEL_NAME) ? SM_FILE_KERNEL : SM_FILE_MODULE;
	if (sm_starts_with(path, "[vdso"))
		return SM_FILE_VDSO;
	for (size_t i = 0; i < SM_COUNT_OF(without_file); i++)
		if (sm_starts_with(path, without_file[i]))
			return SM_FILE_ANONYMOUS;
	return sm_path_is_anonymous(path) ? SM_FILE_ANONYMOUS : SM_FILE_REGULAR;
}

static bool is_library(const char *path)
{
	if (sm_ends_with(path, ".so") || (*path && strstr(path + 1, ".so.")))
		return true;
	for (const char *at = path; (at = strstr(at, ".so")); at++)
		if (at[3] && strchr("._ ", at[3]) && strstr(at, "(deleted)"))
			return true;
	return false;
}

bool sm_path_may_be_main(const char *path)
{
	bool bracketed = path[0] == '[' && sm_ends_with(path, "]");
	return !(bracketed || is_library(path) || sm_ends_with(path, ".ko") ||
		 sm_ends_with(path, "/classes.jsa") || sm_starts_with(path, "//") ||
		 sm_starts_with(path, "/memfd:") || sm_starts_with(path, "[anon:") ||
		 sm_starts_with(path, SM_KERNEL_NAME));
}
