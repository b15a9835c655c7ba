#include "symbols/dwarf/lines.h"

#include "symbols/dwarf/functions.h"
#include "symbols/dwarf/memory.h"
#include "symbols/dwarf/unit.h"
#include <dwarf.h>

struct added_function {
	struct added_key {
		const char *name, *source; /* as libdw has them, so that addresses compare */
		uint64_t start_line;
	} key;
	uint32_t id_plus_one; /* in `names` */
};

struct reader {
	struct sm_lookups *lookups;
	size_t lookups_left;
	struct sm_names *names;
	struct sm_line_gaps *gaps;
	struct sm_dwarf_functions functions;
	SM_TABLE(struct added_function) added;

	/* The unit in hand. */
	struct sm_unit unit;
	Dwarf_Files *files;
	const char *folder; /* that it was compiled in, or NULL */
};

static void free_reader(struct reader *reader)
{
	sm_dwarf_functions_free(&reader->functions);
	sm_table_free(&reader->added);
	sm_vec_free(&reader->unit.probes);
	sm_vec_free(&reader->unit.scopes);
}

static int by_lookup(const void *left, const void *right)
{
	const struct sm_probe *a = left, *b = right;
	return SM_COMPARE(a->lookup, b->lookup);
}

/* The unit's own ranges are asked, because .debug_aranges often lacks some units or all. */
static struct sm_error *collect_probes(struct reader *reader, Dwarf_Die *root)
{
	struct sm_unit *unit = &reader->unit;
	const struct sm_lookups *lookups = reader->lookups;
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;
	unit->probes.count = unit->scopes.count = 0;
	while ((next = dwarf_ranges(root, next, &base, &start, &end)) > 0) {
		if (!sm_dwarf_is_live(unit->dwarf, start))
			continue;
		for (uint32_t i = sm_partition_point(lookup, lookups, lookup->address < start);
		     i < lookups->count && lookups->items[i].address < end; i++)
			if (!lookups->items[i].named)
				SM_TRY_ALLOC(sm_vec_push(
					&unit->probes, (struct sm_probe){ lookups->items[i].address,
									  .lookup = i }));
	}
	unit->damaged = next < 0 || dwarf_tag(root) == DW_TAG_invalid;
	sm_vec_sort(&unit->probes, by_lookup);
	return NULL;
}

/* NULL for no file, which libdw calls "???". */
static const char *source_of(const struct reader *reader, uint64_t file)
{
	const char *source = dwarf_filesrc(reader->files, file, NULL, NULL);
	return source && strcmp(source, "???") != 0 ? source : NULL;
}

/* libdw has already joined the folder to the files that lie directly in it. */
static char *full_path(const char *folder, const char *source)
{
	if (!folder || !*folder ||
	    (sm_starts_with(source, folder) && source[strlen(folder)] == '/'))
		return strdup(source);
	return sm_path_from(folder, source);
}

static struct sm_error *add_frame(struct reader *reader, const struct sm_lookup *lookup,
				  struct added_key key, uint32_t line)
{
	struct added_function *function = sm_table_put(&reader->added, &key);
	SM_TRY_ALLOC(function);
	if (!function->id_plus_one) {
		SM_AUTO_FREE char *path = NULL;
		uint32_t id;
		SM_TRY_ALLOC(!key.source || (path = full_path(reader->folder, key.source)));
		SM_TRY(sm_names_add_function(reader->names, key.name, "", path,
					     (uint32_t)key.start_line, &id));
		function->id_plus_one = id + 1;
	}
	struct sm_named_frame frame = { lookup->place, line, function->id_plus_one - 1 };
	SM_TRY_ALLOC(sm_vec_push(&reader->names->frames, frame));
	return NULL;
}

/* The symbol wins, so that a function has one name with lines and without. */
static const char *outermost_name(const struct sm_lookup *lookup, const char *described)
{
	return !lookup->symbol || (lookup->unsized && described) ? described : lookup->symbol;
}

/* A lookup gets its whole chain or nothing: without one link, lines go to the wrong function. */
static struct sm_error *add_chain(struct reader *reader, const struct sm_probe *probe,
				  struct sm_lookup *lookup)
{
	size_t frames_before = reader->names->frames.count;
	const char *source = probe->has_row ? source_of(reader, probe->file) : NULL;
	uint32_t line = probe->line;

	for (uint32_t plus_one = probe->scope_plus_one;;) {
		struct sm_scope *scope = plus_one ? &reader->unit.scopes.items[plus_one - 1] : NULL;
		struct sm_dwarf_function function = { 0 };
		if (scope)
			SM_TRY(sm_dwarf_function(&reader->functions, &scope->die, &function));
		plus_one = scope ? scope->caller_plus_one : 0;
		const char *name = plus_one ? function.name : outermost_name(lookup, function.name);
		if (!name) {
			reader->gaps->damaged |= plus_one != 0;
			reader->names->frames.count = frames_before;
			return NULL;
		}
		SM_TRY(add_frame(reader, lookup,
				 (struct added_key){ name, source, function.start_line }, line));
		if (!plus_one)
			break;
		source = dwarf_hasattr(&scope->die, DW_AT_call_file)
				 ? source_of(reader, sm_dwarf_number(&scope->die, DW_AT_call_file))
				 : NULL;
		line = (uint32_t)sm_dwarf_number(&scope->die, DW_AT_call_line);
	}
	lookup->named = true;
	reader->lookups_left--;
	return NULL;
}

static struct sm_error *read_unit(struct reader *reader, Dwarf_Die *root)
{
	struct sm_unit *unit = &reader->unit;
	Dwarf_Die functions = *root;
	const char *dwo = sm_dwarf_dwo_name(root);
	bool found = true;
	if (dwo)
		SM_TRY(sm_dwarf_split_unit(unit->dwarf, root, &found, &functions));
	if (!found) {
		reader->gaps->missing_dwo =
			reader->gaps->missing_dwo ? reader->gaps->missing_dwo : dwo;
		return NULL;
	}

	SM_TRY(sm_unit_find_scopes(unit, &functions));
	reader->files = NULL;
	reader->folder = sm_dwarf_string(root, DW_AT_comp_dir);
	if (dwarf_hasattr(root, DW_AT_stmt_list)) {
		sm_unit_find_rows(unit, sm_dwarf_number(root, DW_AT_stmt_list));
		unit->damaged |= dwarf_getsrcfiles(root, &reader->files, NULL) != 0;
	}
	if (unit->damaged)
		return NULL;
	/* Ranges may overlap, so a lookup that this unit says nothing about is left for the next.
	 */
	sm_for_each(probe, &unit->probes) {
		struct sm_lookup *lookup = &reader->lookups->items[probe->lookup];
		if (!lookup->named && (probe->has_row || probe->scope_plus_one))
			SM_TRY(add_chain(reader, probe, lookup));
	}
	return NULL;
}

static struct sm_error *read_units(void *context)
{
	struct reader *reader = context;
	Dwarf_CU *unit = NULL;
	while (reader->lookups_left) {
		Dwarf_Die root;
		int status = dwarf_get_units(reader->unit.dwarf->handle, unit, &unit, NULL, NULL,
					     &root, NULL);
		if (status || !root.addr) { /* it has no DIE if its version is unknown */
			reader->gaps->damaged |= status <= 0;
			break;
		}
		SM_TRY(collect_probes(reader, &root));
		if (reader->unit.probes.count)
			SM_TRY(read_unit(reader, &root));
		reader->gaps->damaged |= reader->unit.damaged;
	}
	return NULL;
}

struct sm_error *sm_add_lines(const struct sm_dwarf *dwarf, struct sm_lookups *lookups,
			      struct sm_names *names, struct sm_line_gaps *gaps)
{
	SM_GUARD(free_reader)
	struct reader reader = { lookups, lookups->count, names, gaps, .unit.dwarf = dwarf };
	return sm_dwarf_try(read_units, &reader);
}
