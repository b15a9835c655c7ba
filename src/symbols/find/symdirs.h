/* The user's folders of binaries, indexed by build id on first use. Threads may share them. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct sm_symdirs;

struct sm_paths {
	SM_VEC_FIELDS(const char *);
};

/* `folders` ends with NULL, and must outlive the result. */
struct sm_error *sm_symdirs_new(const char *const *folders, struct sm_symdirs **ret);

/* Accepts NULL. */
void sm_symdirs_free(struct sm_symdirs *symdirs);

/*
 * Adds the files with that build id, in a fixed order; the paths live as long as `symdirs`.
 * Compressed kernel modules are too slow to index, so those are added by name: `module` may be
 * NULL.
 */
struct sm_error *sm_symdirs_find(struct sm_symdirs *symdirs, const char *build_id,
				 const char *module, struct sm_paths *ret);

/* Files of split DWARF have no build id, so they are added by their name, such as "main.dwo". */
struct sm_error *sm_symdirs_find_split(struct sm_symdirs *symdirs, const char *name,
				       struct sm_paths *ret);
