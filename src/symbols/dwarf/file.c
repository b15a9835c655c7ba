#include "symbols/dwarf/file.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "symbols/dwarf/abbreviations.h"
#include "symbols/elf/module_layout.h"
#include <stdatomic.h>

/* Less is expanded before a thread has started. */
enum { WORTH_A_THREAD = 128 << 10 };

static const char *const section_names[SM_DEBUG_COUNT] = {
	[SM_DEBUG_INFO] = "info",
	[SM_DEBUG_STR] = "str",
	[SM_DEBUG_LINE] = "line",
	[SM_DEBUG_TYPES] = "types",
	[SM_DEBUG_RANGES] = "ranges",
	[SM_DEBUG_RNGLISTS] = "rnglists",
	[SM_DEBUG_STR_OFFSETS] = "str_offsets",
	[SM_DEBUG_ADDR] = "addr",
	[SM_DEBUG_LINE_STR] = "line_str",
	[SM_DEBUG_CU_INDEX] = "cu_index",
	[SM_DEBUG_ABBREV] = "abbrev",
};

/* SM_DEBUG_COUNT if it is of no use. An object file may hold both a skeleton and its split unit. */
static enum sm_dwarf_section section_named(const char *name, enum sm_dwarf_role role)
{
	if (!sm_starts_with(name, ".debug_") && !sm_starts_with(name, ".zdebug_"))
		return SM_DEBUG_COUNT;
	name = strchr(name, '_') + 1;
	enum sm_dwarf_section id = 0;
	for (; id < SM_DEBUG_COUNT; id++) {
		const char *ending =
			role == SM_DWARF_SPLIT && id != SM_DEBUG_CU_INDEX ? ".dwo" : "";
		if (sm_starts_with(name, section_names[id]) &&
		    strcmp(name + strlen(section_names[id]), ending) == 0)
			break;
	}
	return id;
}

struct sm_dwarf sm_dwarf_locate(const struct sm_elf *elf, enum sm_dwarf_role role)
{
	struct sm_dwarf dwarf = { elf, role, .code_start = UINT64_MAX };
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->elf, section));) {
		if (!gelf_getshdr(section, &header))
			continue;
		if (header.sh_flags & SHF_EXECINSTR) {
			dwarf.code_start = SM_MIN(dwarf.code_start, header.sh_addr);
			dwarf.code_end = SM_MAX(dwarf.code_end, header.sh_addr + header.sh_size);
		}
		/* Before linking each type unit has a section, and that of the code comes last. */
		enum sm_dwarf_section id = section_named(sm_elf_section_name(elf, &header), role);
		if (id != SM_DEBUG_COUNT && header.sh_type != SHT_NOBITS &&
		    !(header.sh_flags & SHF_GROUP))
			dwarf.homes[id] = section;
	}
	for (size_t id = 0; id < SM_DEBUG_COUNT; id++)
		if (dwarf.homes[id])
			dwarf.is_damaged |=
				!sm_section_locate(elf, dwarf.homes[id], &dwarf.stored[id]);
	return dwarf;
}

uint64_t sm_dwarf_size(const struct sm_dwarf *dwarf)
{
	uint64_t size = 0;
	for (size_t id = 0; id < SM_DEBUG_COUNT && !dwarf->is_damaged; id++)
		size += dwarf->stored[id].size;
	return size;
}

static bool needs_relocation(const struct sm_dwarf *dwarf)
{
	return dwarf->role == SM_DWARF_MAIN && dwarf->elf->header.e_type == ET_REL;
}

struct loading {
	struct sm_dwarf *dwarf;
	atomic_bool found_damage;
};

static struct sm_error *load_section(struct loading *loading, enum sm_dwarf_section id)
{
	struct sm_dwarf *dwarf = loading->dwarf;
	const struct sm_stored_section *stored = &dwarf->stored[id];
	dwarf->sections[id] = (struct sm_cursor){ .data = stored->bytes,
						  .len = stored->size,
						  .swap = sm_elf_is_swapped(dwarf->elf) };
	if (!stored->size || (!stored->compression && !needs_relocation(dwarf)))
		return NULL;

	dwarf->sections[id].data = dwarf->copies[id] = malloc(stored->size);
	/* The size is the file's claim, so refusing a huge one is held against the file. */
	SM_TRY_ALLOC(dwarf->copies[id] || stored->size > SM_LARGEST_SIDE_FILE);
	SM_GUARD(sm_section_stream_close) struct sm_section_stream stream;
	SM_TRY(sm_section_stream_open(stored, &stream));
	if (dwarf->copies[id])
		SM_TRY(sm_section_stream_read(&stream, stored->size, dwarf->copies[id]));
	if (!dwarf->copies[id] || stream.damaged)
		loading->found_damage = true;
	return NULL;
}

/* The abbreviations tell whether the units must be loaded, so those two go together. */
static struct sm_error *load_piece(void *context, struct sm_work work)
{
	struct loading *loading = context;
	struct sm_dwarf *dwarf = loading->dwarf;
	if (work.index != SM_DEBUG_INFO)
		return load_section(loading, work.index);

	SM_TRY(load_section(loading, SM_DEBUG_ABBREV));
	dwarf->streams_units = dwarf->role == SM_DWARF_MAIN && !loading->found_damage &&
			       dwarf->stored[SM_DEBUG_INFO].compression &&
			       !needs_relocation(dwarf) &&
			       !sm_abbreviations_link_units(dwarf->sections[SM_DEBUG_ABBREV]);
	return dwarf->streams_units ? NULL : load_section(loading, SM_DEBUG_INFO);
}

static struct sm_error *list_units_in(struct sm_dwarf *dwarf, enum sm_dwarf_section id)
{
	for (struct sm_cursor cur = dwarf->sections[id]; sm_cursor_left(&cur) && !cur.failed;) {
		uint64_t offset = cur.pos;
		struct sm_unit_header header = sm_next_unit(&cur, id == SM_DEBUG_TYPES);
		if (header.bytes.failed || !header.type)
			continue;
		if (id == SM_DEBUG_INFO)
			SM_TRY_ALLOC(sm_vec_push(&dwarf->unit_offsets, offset));
		if (header.type_at) {
			struct sm_type_unit *unit = sm_table_put(&dwarf->type_units, &header.id);
			SM_TRY_ALLOC(unit);
			*unit = (struct sm_type_unit){ header.id, offset, id };
		}
	}
	return NULL;
}

struct sm_error *sm_dwarf_list_units(struct sm_dwarf *dwarf)
{
	SM_TRY(list_units_in(dwarf, SM_DEBUG_INFO));
	return list_units_in(dwarf, SM_DEBUG_TYPES);
}

struct sm_error *sm_dwarf_load(struct sm_dwarf *dwarf, unsigned threads)
{
	if (dwarf->is_damaged)
		return NULL;
	uint64_t work = 0;
	for (size_t id = 0; id < SM_DEBUG_COUNT; id++)
		work += dwarf->stored[id].compression ? dwarf->stored[id].size : 0;
	struct loading loading = { dwarf };
	SM_TRY(sm_parallel(work < WORTH_A_THREAD ? 1 : threads,
			   &(struct sm_job){ SM_DEBUG_ABBREV, &loading, .run = load_piece }));
	dwarf->is_damaged = loading.found_damage;

	for (size_t id = 0; id < SM_DEBUG_COUNT && needs_relocation(dwarf); id++)
		if (dwarf->copies[id] && !dwarf->is_damaged)
			dwarf->is_damaged =
				!sm_module_relocate(dwarf->elf, dwarf->homes[id], dwarf->copies[id],
						    dwarf->stored[id].size);
	/* A package has a table of its units. */
	bool is_package = dwarf->role == SM_DWARF_SPLIT && dwarf->homes[SM_DEBUG_CU_INDEX];
	return dwarf->is_damaged || is_package ? NULL : sm_dwarf_list_units(dwarf);
}

void sm_dwarf_unload(struct sm_dwarf *dwarf)
{
	for (size_t id = 0; id < SM_DEBUG_COUNT; id++) {
		free(sm_take(dwarf->copies[id]));
		dwarf->sections[id] = (struct sm_cursor){ 0 };
	}
	sm_vec_free(&dwarf->unit_offsets);
	sm_table_free(&dwarf->type_units);
}
