#include "symbols/dwarf/labels.h"

#include "symbols/dwarf/functions.h"

void sm_line_labeller_free(struct sm_line_labeller *labeller)
{
	sm_table_free(&labeller->functions);
	sm_vec_free(&labeller->files);
}

struct sm_error *sm_line_labeller_start_unit(struct sm_line_labeller *labeller)
{
	struct sm_index_draft *draft = labeller->draft;
	struct sm_line_unit unit = { draft->records.count, (uint32_t)draft->labels.count };
	sm_index_clear(&labeller->functions.index);
	labeller->functions.count = labeller->files.count = 0;
	SM_TRY_ALLOC(sm_vec_push(&draft->units, unit) &&
		     sm_vec_push(&draft->labels, (struct sm_draft_label){ 0 }));
	return NULL;
}

/* Most names lie there, and need no copy. */
static bool lies_in_strings(const struct sm_dwarf *file, const char *text)
{
	const struct sm_cursor *strings = file ? &file->sections[SM_DEBUG_STR] : NULL;
	return strings && (uintptr_t)text - (uintptr_t)strings->data < strings->len;
}

static struct sm_error *add(struct sm_line_labeller *labeller, const char *text, bool lasts,
			    uint32_t start_line, uint32_t *ret)
{
	struct sm_index_draft *draft = labeller->draft;
	struct sm_draft_label label = { .start_line = start_line };
	if (text) {
		label.text = sm_text_of(text);
		label.hash = sm_hash(text, label.text.length);
		SM_TRY_ALLOC(lasts ||
			     (label.text.chars = sm_arena_string(&draft->arena, label.text)));
	}
	*ret = (uint32_t)draft->labels.count - sm_vec_last(&draft->units)->first_label;
	SM_TRY_ALLOC(sm_vec_push(&draft->labels, label));
	return NULL;
}

struct sm_error *sm_label_text(struct sm_line_labeller *labeller, const char *text, uint32_t *ret)
{
	return add(labeller, text, false, 0, ret);
}

/* With both -flto and -gsplit-dwarf, gcc leaves out what only the linker could fill in. */
static bool was_never_linked(const struct sm_unit *unit, struct sm_dwarf_value reference)
{
	return unit->file->role == SM_DWARF_SPLIT && reference.form == DW_FORM_ref_addr &&
	       !reference.number;
}

struct sm_error *sm_label_function(struct sm_line_labeller *labeller, struct sm_dwarf_value origin,
				   uint32_t *ret)
{
	const struct sm_unit *home = labeller->navigator->home;
	struct sm_die_place place;
	SM_TRY(sm_navigator_locate(labeller->navigator, home, origin, &place));
	struct sm_function_label *known = sm_table_put(&labeller->functions, &place);
	SM_TRY_ALLOC(known);
	if (!known->label) {
		struct sm_dwarf_function function = { "[inlined]" };
		if (!was_never_linked(home, origin))
			SM_TRY(sm_dwarf_function(labeller->navigator, place,
						 &labeller->draft->arena, &function));
		bool lasts = lies_in_strings(home->main, function.name) ||
			     lies_in_strings(home->main->supplement, function.name);
		SM_TRY(add(labeller, function.name, lasts, function.start_line, &known->label));
	}
	*ret = known->label;
	return NULL;
}

struct sm_error *sm_label_new_file(struct sm_line_labeller *labeller, uint32_t file, uint32_t *ret)
{
	const char *path;
	*ret = 0;
	SM_TRY(sm_line_table_path(labeller->lines, file, &labeller->draft->arena, &path));
	if (!path)
		return NULL;
	SM_TRY_ALLOC(sm_vec_fill_to(&labeller->files, labeller->lines->files.count));
	SM_TRY(add(labeller, path, true, 0, ret));
	labeller->files.items[file] = *ret;
	return NULL;
}
