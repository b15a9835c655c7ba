/*
 * Finding the unit that a skeleton stands for, in a .dwp or a .dwo file. Both bear the same id, so
 * looking in a wrong place does no harm.
 */
#pragma once

#include "symbols/dwarf/unit.h"
#include "symbols/find/binary.h"

struct sm_package {
	struct sm_elf *elf;
	struct sm_dwarf dwarf; /* for the owner of the list to load */
};

/* Threads may share it. */
struct sm_split_files {
	const struct sm_search *search;
	struct sm_bundle *bundle;
	struct sm_paths neighbours; /* the binary's own paths, beside which these files may lie */
	SM_VEC(struct sm_package) packages;
	struct sm_arena arena;
};

/* Opens the packages. Free `ret` whether or not this succeeds. */
struct sm_error *sm_split_files_find(const struct sm_binary *binary, const struct sm_search *search,
				     struct sm_split_files *ret);
void sm_split_files_free(struct sm_split_files *files);

/* What a skeleton says of its .dwo file. */
struct sm_dwo_name {
	const char *path;
	const char *compiled_in; /* may be NULL */
};

/* Of all the files that might be the one. It is never 0. */
struct sm_error *sm_split_files_stamp(const struct sm_split_files *files, struct sm_dwo_name name,
				      uint64_t *ret);

/* All zeros is a closed one. It must not be moved. */
struct sm_split_unit {
	bool is_found;
	struct sm_elf *elf; /* NULL for one in a package */
	struct sm_dwarf file;
	struct sm_unit unit;
	uint64_t stamp; /* 0 for one in a package */
};

/* Close `ret` whether or not this succeeds, and free `store` before. */
struct sm_error *sm_split_unit_open(const struct sm_split_files *files,
				    const struct sm_unit *skeleton, struct sm_dwo_name name,
				    struct sm_abbreviation_store *store, struct sm_split_unit *ret);
void sm_split_unit_close(struct sm_split_unit *split);
