/* Numbering the functions and files that the last unit of a draft mentions. */
#pragma once

#include "symbols/dwarf/draft.h"
#include "symbols/dwarf/line_table.h"
#include "symbols/dwarf/navigator.h"

struct sm_function_label {
	struct sm_die_place key;
	uint32_t label;
};

/* Set the first three members, and leave the rest zero. */
struct sm_line_labeller {
	struct sm_index_draft *draft;
	struct sm_navigator *navigator;
	const struct sm_line_table *lines;

	SM_TABLE(struct sm_function_label) functions;
	struct sm_ids files; /* by their numbers in `lines`; 0 until they have one */
};

void sm_line_labeller_free(struct sm_line_labeller *labeller);

/* Adds a unit to the draft. */
struct sm_error *sm_line_labeller_start_unit(struct sm_line_labeller *labeller);

/* `text` is copied, and may be NULL. */
struct sm_error *sm_label_text(struct sm_line_labeller *labeller, const char *text, uint32_t *ret);

/* `origin` is a reference from the navigator's home. */
struct sm_error *sm_label_function(struct sm_line_labeller *labeller, struct sm_dwarf_value origin,
				   uint32_t *ret);

struct sm_error *sm_label_new_file(struct sm_line_labeller *labeller, uint32_t file, uint32_t *ret);

static inline struct sm_error *sm_label_file(struct sm_line_labeller *labeller, uint32_t file,
					     uint32_t *ret)
{
	*ret = file < labeller->files.count ? labeller->files.items[file] : 0;
	return *ret ? NULL : sm_label_new_file(labeller, file, ret);
}
