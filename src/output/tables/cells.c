#include "output/tables/tables.h"

/* People get it rounded and with its unit; programs, as a plain number. */
void sm_put_cell(struct sm_grid *grid, double value, const char *unit, bool is_signed)
{
	double size = __builtin_fabs(value);
	if (grid->style == SM_STYLE_TABLE) {
		sm_put(&grid->cell, is_signed && value > 0 ? "+" : "");
		sm_put_amount(&grid->cell, value, unit);
	} else if (size < 1e9) {
		sm_put(&grid->cell, value < 0 ? "-" : "");
		sm_put_decimal(&grid->cell, (uint64_t)__builtin_llround(size * 1e6), 6);
	} else {
		sm_put_fixed(&grid->cell, value, 0);
	}
	sm_grid_end_cell(grid, SM_CELL_NUMBER);
}

void sm_put_share(struct sm_grid *grid, double part, double whole, bool is_signed)
{
	bool is_table = grid->style == SM_STYLE_TABLE;
	if (whole == 0) {
		sm_grid_end_cell(grid, SM_CELL_NULL);
		return;
	}
	sm_put(&grid->cell, is_table && is_signed && part > 0 ? "+" : "");
	sm_put_fixed(&grid->cell, 100 * part / whole, is_table ? 2 : 4);
	sm_put(&grid->cell, is_table ? "%" : "");
	sm_grid_end_cell(grid, SM_CELL_NUMBER);
}

void sm_put_json_head(struct sm_packer *out, const struct sm_value_view *view, enum sm_grouping by)
{
	sm_put_member(out, "{\"event\": ", view->name);
	sm_put_member(out, ", \"unit\": ", view->unit);
	sm_put_member(out, ", \"by\": ", sm_grouping_name(by));
}
