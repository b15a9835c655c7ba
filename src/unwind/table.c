#include "unwind/table.h"

#include "base/parallel.h"
#include "symbols/find/finder.h"
#include "symbols/go/module.h"
#include "unwind/exidx.h"
#include "unwind/go.h"

enum {
	ENTRY_CODE_SIZE = 64, /* _start has made its last call by then */
	LONGEST_FRAMELESS = 1024,
};

struct sm_unwind_table *sm_unwind_table_new(struct sm_binary *binary,
					    const struct sm_search *search)
{
	struct sm_unwind_table *table = malloc(sizeof(*table));
	if (table)
		*table = (struct sm_unwind_table){ binary, search, .lock = SM_BRIEF_LOCK };
	return table;
}

void sm_unwind_table_free(struct sm_unwind_table *table)
{
	if (!table)
		return;
	sm_cfi_close(&table->eh_frame);
	sm_cfi_close(&table->debug_frames[0]);
	sm_cfi_close(&table->debug_frames[1]);
	sm_strings_free(&table->rules);
	sm_table_free(&table->sites);
	free(table);
}

static struct sm_range section_range(const struct sm_elf *file, const char *name)
{
	GElf_Shdr header;
	if (!sm_elf_section(file, name, &header))
		return (struct sm_range){ 0 };
	return (struct sm_range){ header.sh_addr, header.sh_size };
}

/* `ret` is the file that says where things lie, or NULL. */
static struct sm_error *open_binary(struct sm_unwind_table *table, const struct sm_elf **ret)
{
	static const char *const stubs[] = { ".plt", ".plt.got", ".plt.sec", ".iplt" };
	struct sm_binary *binary = table->binary;
	if (!table->places_searched) {
		table->places_searched = binary->places.count;
		SM_TRY(sm_binary_find_code(binary, table->search));
		for (size_t i = 0; i < SM_COUNT_OF(stubs); i++)
			table->stubs[i] = section_range(binary->code, stubs[i]);
		table->init = section_range(binary->code, ".init").start;
		table->fini = section_range(binary->code, ".fini").start;
		sm_go_find_table(binary->code, &table->go);
		sm_cfi_open_eh_frame(&table->eh_frame, binary->code);
	}
	*ret = binary->code ? binary->code : binary->debug;
	return NULL;
}

static bool is_stub(const struct sm_unwind_table *table, uint64_t address)
{
	for (size_t i = 0; i < SM_COUNT_OF(table->stubs); i++)
		if (address - table->stubs[i].start < table->stubs[i].size)
			return true;
	return false;
}

/* Sets the site's rule and kind, if there is call frame information for the address. */
static struct sm_error *consult_cfi(struct sm_unwind_table *table, const struct sm_arch *arch,
				    uint64_t address, struct sm_site *site)
{
	struct sm_binary *binary = table->binary;
	struct sm_cfi *cfi = &table->eh_frame;
	SM_TRY(sm_cfi_rule(cfi, arch, address, &table->rules, &site->rule));
	if (!site->rule) {
		cfi = &table->debug_frames[0];
		SM_TRY(sm_cfi_open_debug_frame(cfi, binary->code));
		SM_TRY(sm_cfi_rule(cfi, arch, address, &table->rules, &site->rule));
	}
	if (!site->rule) {
		/* Only now is a download worth the wait: naming makes them all side by side. */
		SM_TRY(sm_binary_find(binary, table->search));
		cfi = &table->debug_frames[1];
		SM_TRY(sm_cfi_open_debug_frame(cfi, binary->debug == binary->code ? NULL
										  : binary->debug));
		SM_TRY(sm_cfi_rule(cfi, arch, address, &table->rules, &site->rule));
	}
	if (site->rule)
		site->kind = site->rule->is_root ? SM_SITE_ROOT
			     : cfi->has_strays	 ? SM_SITE_LIKELY
						 : SM_SITE_EXACT;
	return NULL;
}

/* The dynamic linker's _start has no rule to say that it is the root, nor has any on ARM. */
static struct sm_error *is_entry_code(struct sm_unwind_table *table, const struct sm_arch *arch,
				      uint64_t address, bool *ret)
{
	uint64_t entry = table->binary->code->header.e_entry & ~(uint64_t)arch->has_thumb_bit;
	struct sm_site at_entry = { 0 };
	*ret = entry && address - entry < ENTRY_CODE_SIZE;
	if (*ret)
		SM_TRY(consult_cfi(table, arch, entry, &at_entry));
	*ret &= !at_entry.rule;
	return NULL;
}

static uint16_t measure_frameless(const struct sm_arch *arch, const struct sm_code *code)
{
	uint16_t reach = 1;
	while (reach < LONGEST_FRAMELESS &&
	       !(arch->sets_frame_pointer && arch->sets_frame_pointer(code, -reach)))
		reach++;
	return reach;
}

static struct sm_error *adopt(struct sm_unwind_table *table, enum sm_site_kind kind,
			      struct sm_rule_draft *draft, struct sm_site *site)
{
	site->kind = kind;
	return sm_rule_intern(&table->rules, draft, &site->rule);
}

/* For code that has no call frame information. `inside` is in the current instruction. */
static struct sm_error *consult_code(struct sm_unwind_table *table, const struct sm_arch *arch,
				     const struct sm_code *code, uint64_t inside,
				     struct sm_site *site)
{
	bool interrupted = inside == code->address, is_entry;
	struct sm_rule_draft from_tables, at_edge;
	bool in_tables = sm_rule_draft_from_exidx(table->binary->code, inside, &from_tables);
	SM_TRY(is_entry_code(table, arch, inside, &is_entry));
	if (is_entry && !in_tables) {
		site->kind = SM_SITE_ROOT;
		return NULL;
	}
	sm_rule_draft_entry(arch, &at_edge);
	if (interrupted && (inside == table->init || inside == table->fini ||
			    arch->adjust_for_edge(code, &at_edge)))
		return adopt(table, SM_SITE_LIKELY, &at_edge, site);
	if (in_tables)
		return adopt(table, SM_SITE_LIKELY, &from_tables, site);
	if (interrupted && arch->fp != SM_NO_REGISTER)
		site->frameless_reach = measure_frameless(arch, code);
	return NULL;
}

/* Leaves the site bare unless it is in Go's code. */
static struct sm_error *consult_go(struct sm_unwind_table *table, const struct sm_arch *arch,
				   const struct sm_code *code, bool interrupted,
				   struct sm_site *site)
{
	struct sm_go_frame frame;
	sm_go_frame_at(&table->go, arch, code, interrupted, &frame);
	if (frame.kind == SM_GO_FRAME_UNKNOWN)
		return NULL;
	if (!interrupted)
		site->is_no_return_address = !arch->follows_call(code, false, &site->callee) &&
					     frame.kind != SM_GO_FRAME_ROOT;
	switch (frame.kind) {
	case SM_GO_FRAME_PLAIN:
		return adopt(table, SM_SITE_EXACT, &frame.draft, site);
	case SM_GO_FRAME_SWITCH:
		site->offset_in_function = (uint16_t)frame.offset;
		return adopt(table, SM_SITE_SWITCH, &frame.draft, site);
	default:
		site->kind = frame.kind == SM_GO_FRAME_ROOT ? SM_SITE_ROOT : SM_SITE_SWITCH;
		return NULL;
	}
}

static struct sm_error *describe(struct sm_unwind_table *table, const struct sm_arch *arch,
				 struct sm_site_key key, struct sm_site *site)
{
	bool thumb = arch->has_thumb_bit && key.address & 1;
	struct sm_code code = sm_code_at(table->binary->code, key.address - thumb);
	struct sm_rule_draft draft;

	/* These come first: no call precedes them, so the byte before is another function's. */
	if (sm_rule_draft_signal(arch, &code, key.interrupted, &draft))
		return adopt(table, SM_SITE_EXACT, &draft, site);
	if (!key.interrupted && arch->ends_thread && arch->ends_thread(&code)) {
		site->kind = SM_SITE_ROOT;
		return NULL;
	}
	/* Most linkers write no rules for their stubs. */
	if (key.interrupted && is_stub(table, code.address)) {
		sm_rule_draft_entry(arch, &draft);
		if (arch->adjust_for_stub)
			arch->adjust_for_stub(&code, &draft);
		return adopt(table, SM_SITE_STUB, &draft, site);
	}

	SM_TRY(consult_go(table, arch, &code, key.interrupted, site));
	if (site->kind != SM_SITE_BARE)
		return NULL;

	uint64_t inside = code.address - !key.interrupted;
	SM_TRY(consult_cfi(table, arch, inside, site));
	if (!code.at) {
		site->kind = site->rule ? site->kind : SM_SITE_MISSING;
		return NULL;
	}
	if (!site->rule)
		SM_TRY(consult_code(table, arch, &code, inside, site));
	if (!key.interrupted && !(site->rule && site->rule->is_signal))
		site->is_no_return_address = !arch->follows_call(&code, thumb, &site->callee);
	return NULL;
}

static struct sm_error *find_site(struct sm_unwind_table *table, const struct sm_arch *arch,
				  const struct sm_mapping_key *mapping, uint64_t position,
				  bool interrupted, struct sm_site *ret)
{
	const struct sm_elf *layout;
	SM_TRY(open_binary(table, &layout));
	if (!layout || layout->header.e_machine != arch->machine) {
		ret->kind = SM_SITE_MISSING;
		return NULL;
	}
	/* A return address may lie just past the end of the code. */
	unsigned back = interrupted ? 0 : 1 + arch->has_thumb_bit;
	struct sm_site_key key = { .interrupted = interrupted };
	if (!sm_elf_address(layout, mapping, position - back, &key.address)) {
		ret->is_no_return_address = true;
		return NULL;
	}
	key.address += back;

	size_t count = table->sites.count;
	struct sm_known_site *known = sm_table_put(&table->sites, &key);
	SM_TRY_ALLOC(known);
	if (table->sites.count > count)
		SM_TRY(describe(table, arch, key, &known->site));
	*ret = known->site;
	return NULL;
}

struct sm_error *sm_unwind_table_site(struct sm_unwind_table *table, const struct sm_arch *arch,
				      const struct sm_mapping_key *mapping, uint64_t position,
				      bool interrupted, struct sm_site *ret)
{
	*ret = (struct sm_site){ 0 };
	pthread_mutex_lock(&table->lock);
	struct sm_error *err = find_site(table, arch, mapping, position, interrupted, ret);
	pthread_mutex_unlock(&table->lock);
	return err;
}

struct sm_error *sm_unwind_table_machine(struct sm_unwind_table *table, uint16_t *ret)
{
	const struct sm_elf *layout = NULL;
	pthread_mutex_lock(&table->lock);
	struct sm_error *err = open_binary(table, &layout);
	*ret = layout ? layout->header.e_machine : EM_NONE;
	pthread_mutex_unlock(&table->lock);
	return err;
}
