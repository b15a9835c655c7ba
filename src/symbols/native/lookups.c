#include "symbols/native/lookups.h"

#include "base/text.h"
#include "symbols/dwarf/lines.h"
#include "symbols/find/finder.h"

#define NO_LINES "frames of %s have no lines: "
#define DAMAGED "the debug information in %s is damaged"

static int by_address(const void *left, const void *right)
{
	const struct sm_lookup *a = left, *b = right;
	return a->address != b->address ? SM_COMPARE(a->address, b->address)
					: SM_COMPARE(a->place, b->place);
}

void sm_line_source_free(struct sm_line_source *source)
{
	sm_dwarf_close(source->dwarf);
	sm_dwarf_close(source->dwz_dwarf);
	sm_binary_free(&source->dwz);
	free(source->obstacle);
}

static struct sm_error *give_up(struct sm_line_source *source, char *obstacle)
{
	SM_TRY_ALLOC(source->obstacle = obstacle);
	return NULL;
}

/* libdw would look for this file itself, but would take any file that has the right name. */
static struct sm_error *open_dwz_file(struct sm_line_source *source)
{
	const struct sm_elf *file = source->binary->dwarf;
	SM_TRY(sm_find_dwz_file(file, source->search, &source->dwz));
	if (source->dwz.dwarf) {
		SM_TRY(sm_dwarf_open(source->dwz.dwarf, &source->dwz_dwarf));
		return source->dwz_dwarf
			       ? NULL
			       : give_up(source, sm_format(DAMAGED, source->dwz.dwarf->path));
	}
	if (source->dwz.rejection)
		return give_up(source, strdup(source->dwz.rejection));
	return give_up(
		source,
		sm_format(
			"the dwz file that %s refers to is missing; give its folder with --symdir",
			file->path));
}

static struct sm_error *open_source(struct sm_line_source *source)
{
	const struct sm_elf *file = source->binary->dwarf;
	GElf_Shdr header;

	source->was_opened = true;
	/* libdw follows references to such a file within the wrong one. */
	if (sm_elf_section(file, ".debug_sup", &header))
		return give_up(
			source,
			sm_format("%s was made by `dwz --dwarf-5`, which is not read", file->path));
	if (sm_elf_section(file, ".gnu_debugaltlink", &header))
		SM_TRY(open_dwz_file(source));
	if (source->obstacle)
		return NULL;
	SM_TRY(sm_dwarf_open(file, &source->dwarf));
	if (source->dwarf && source->dwz_dwarf)
		dwarf_setalt(source->dwarf->handle, source->dwz_dwarf->handle);
	return NULL;
}

static struct sm_error *name_from_dwarf(struct sm_line_source *source, struct sm_lookups *lookups,
					struct sm_names *names)
{
	if (!source->was_opened)
		SM_TRY(open_source(source));
	if (source->obstacle)
		return sm_names_warn(names, NO_LINES "%s", names->subject, source->obstacle);

	struct sm_line_gaps gaps = { .damaged = !source->dwarf };
	sm_vec_sort(lookups, by_address);
	if (source->dwarf)
		SM_TRY(sm_add_lines(source->dwarf, lookups, names, &gaps));
	if (gaps.damaged)
		return sm_names_warn(names, NO_LINES DAMAGED, names->subject,
				     source->binary->dwarf->path);
	if (gaps.missing_dwo)
		return sm_names_warn(
			names,
			NO_LINES
			"%s is missing or from another build (.dwp files need elfutils 0.191)",
			names->subject, gaps.missing_dwo);
	return NULL;
}

struct sm_error *sm_name_lookups(struct sm_line_source *source, struct sm_lookups *lookups,
				 struct sm_names *names)
{
	if (source->binary->dwarf && lookups->count)
		SM_TRY(name_from_dwarf(source, lookups, names));
	sm_for_each(lookup, lookups) {
		if (lookup->named || !lookup->symbol)
			continue;
		SM_TRY(sm_names_add(names, lookup->place, lookup->symbol, ""));
		lookup->named = true;
	}
	return NULL;
}
