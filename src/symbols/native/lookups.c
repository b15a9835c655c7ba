#include "symbols/native/lookups.h"

#include "symbols/dwarf/lines.h"
#include "symbols/find/finder.h"

#define NO_LINES "frames of %s have no lines: "

static int by_address(const void *left, const void *right)
{
	const struct sm_lookup *a = left, *b = right;
	return a->address != b->address ? SM_COMPARE(a->address, b->address)
					: SM_COMPARE(a->location, b->location);
}

/* libdw would look for this file itself, but would take any file that has the right name. */
static struct sm_error *open_dwz_file(const struct sm_binary *binary,
				      const struct sm_search *search, struct sm_binary *shared,
				      struct sm_names *names, struct sm_dwarf **ret)
{
	SM_TRY(sm_find_dwz_file(binary->dwarf, search, shared));
	if (shared->dwarf)
		SM_TRY(sm_dwarf_open(shared->dwarf, ret));
	if (*ret)
		return NULL;
	if (shared->dwarf)
		return sm_names_warn(names, NO_LINES "the debug information in %s is damaged",
				     binary->name, shared->dwarf->path);
	if (shared->rejection)
		return sm_names_warn(names, NO_LINES "%s", binary->name, shared->rejection);
	return sm_names_warn(
		names,
		NO_LINES "the dwz file that %s refers to is missing; give its folder with --symdir",
		binary->name, binary->dwarf->path);
}

static struct sm_error *name_from_dwarf(const struct sm_binary *binary,
					const struct sm_search *search, struct sm_lookups *lookups,
					struct sm_names *names)
{
	const struct sm_elf *file = binary->dwarf;
	SM_GUARD(sm_binary_free) struct sm_binary shared = { 0 };
	SM_GUARD(sm_dwarf_close_at) struct sm_dwarf *shared_dwarf = NULL, *dwarf = NULL;
	GElf_Shdr header;

	/* libdw follows references to such a file within the wrong one. */
	if (sm_elf_section(file, ".debug_sup", &header))
		return sm_names_warn(names,
				     NO_LINES "%s was made by `dwz --dwarf-5`, which is not read",
				     binary->name, file->path);
	if (sm_elf_section(file, ".gnu_debugaltlink", &header)) {
		SM_TRY(open_dwz_file(binary, search, &shared, names, &shared_dwarf));
		if (!shared_dwarf)
			return NULL;
	}
	SM_TRY(sm_dwarf_open(file, &dwarf));
	if (dwarf && shared_dwarf)
		dwarf_setalt(dwarf->handle, shared_dwarf->handle);

	struct sm_line_gaps gaps = { .damaged = !dwarf };
	sm_vec_sort(lookups, by_address);
	if (dwarf)
		SM_TRY(sm_add_lines(dwarf, lookups, names, &gaps));
	if (gaps.damaged)
		return sm_names_warn(names, NO_LINES "the debug information in %s is damaged",
				     binary->name, file->path);
	if (gaps.missing_dwo)
		return sm_names_warn(
			names,
			NO_LINES
			"%s is missing or from another build (.dwp files need elfutils 0.191)",
			binary->name, gaps.missing_dwo);
	return NULL;
}

struct sm_error *sm_name_lookups(const struct sm_binary *binary, const struct sm_search *search,
				 struct sm_lookups *lookups, struct sm_names *names)
{
	if (binary->dwarf && lookups->count)
		SM_TRY(name_from_dwarf(binary, search, lookups, names));
	sm_for_each(lookup, lookups) {
		if (lookup->named || !lookup->symbol)
			continue;
		SM_TRY(sm_names_add(names, lookup->location, lookup->symbol, ""));
		lookup->named = true;
	}
	return NULL;
}
