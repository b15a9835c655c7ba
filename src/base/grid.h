/* Rows of cells, as an aligned table, as CSV, or as a JSON array of objects. */
#pragma once

#include "base/print.h"
#include <stackmill/tables.h>

enum sm_cell_kind {
	SM_CELL_TEXT,
	SM_CELL_NUMBER,
	SM_CELL_NULL,
	SM_CELL_FUNCTION, /* text that a table shortens, so that the function's own name shows */
};

struct sm_cell {
	size_t start, size; /* in `texts` */
	enum sm_cell_kind kind;
	size_t margin; /* how many of its bytes are never shortened */
};

/* Set the first group of members, and leave the others zero. The first row is the header. */
struct sm_grid {
	struct sm_packer *out;
	enum sm_style style;
	size_t columns;
	size_t width; /* that a table's text is shortened to fit, or 0 */

	struct sm_packer cell; /* the caller writes here, and then ends the cell */
	size_t margin;
	struct sm_packer texts;
	SM_VEC(struct sm_cell) cells; /* the header; and for a table, all rows */
	size_t ended;
};

void sm_grid_free(struct sm_grid *grid);

void sm_grid_end_cell(struct sm_grid *grid, enum sm_cell_kind kind);

/* What the cell has so far is printable, and comes before its text proper. */
static inline void sm_grid_end_margin(struct sm_grid *grid)
{
	grid->margin = grid->cell.bytes.count;
}

static inline void sm_grid_text(struct sm_grid *grid, const char *text)
{
	sm_put(&grid->cell, text);
	sm_grid_end_cell(grid, SM_CELL_TEXT);
}

/* Sets `columns`, by a list that ends with NULL. */
void sm_grid_header(struct sm_grid *grid, const char *const *names);

/* Running out of memory shows in `out`. */
void sm_grid_finish(struct sm_grid *grid);
