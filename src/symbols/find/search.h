/* Where to look for symbols, and what this machine is. */
#pragma once

#include "profile/profile.h"
#include "record/abi.h"
#include "symbols/find/debuginfod.h"
#include "symbols/find/symdirs.h"
#include <stackmill/convert.h>
#include <sys/utsname.h>

struct sm_search {
	enum sm_symbols symbols;
	unsigned threads;			/* that the reading of one binary may use */
	const char *symfs, *kallsyms, *vmlinux; /* the user's, or NULL */
	const char *const *symdir_paths;	/* likewise */
	struct sm_symdirs *symdirs;		/* NULL if none were given */
	struct sm_debuginfod *debuginfod;	/* NULL if no server is set */
	char *perf_cache;			/* NULL without a home folder */
	struct sm_held_files *held;		/* NULL unless we are recording */
	const char *cache_dir;			/* for indexes; NULL for none */
	uint64_t cache_size;
	struct utsname host;
	char host_kernel_id[2 * SM_BUILD_ID_SIZE + 1]; /* empty if it cannot be read */
};

/* Checks that the user's paths exist. Free `ret` whether or not this succeeds. */
struct sm_error *sm_search_init(const struct sm_convert_opts *opts, struct sm_search *ret);
void sm_search_free(struct sm_search *search);

/* sm_may_open(), for all that the user has named. */
bool sm_search_may_open(const struct sm_search *search, const struct sm_bundle *bundle,
			const char *path);

/* Whether a recording, whose kernel release may be empty, is known to be from another kernel. */
static inline bool sm_recorded_on_other_kernel(const struct sm_search *search, const char *release)
{
	return *release && strcmp(release, search->host.release) != 0;
}

/* By the kernel's build id, else by its release. False if the recording has neither. */
bool sm_recorded_on_this_kernel(const struct sm_search *search, const struct sm_profile *profile,
				const struct sm_origin *origin);

/* Leaves `ret` alone if the file, of ELF notes, is absent or has no build id. */
struct sm_error *sm_read_notes_build_id(const char *path, char *ret);

/* ROOT/.build-id/xx/yyyy and then `suffix`, as perf and distributions lay files out. */
char *sm_build_id_path(const char *root, const char *build_id, const char *suffix);
