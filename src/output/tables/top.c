#include "profile/top.h"
#include "base/short_name.h"
#include "listing/spots.h"
#include "output/tables/tables.h"
#include "profile/summary.h"
#include <inttypes.h>

/* A host is named only to be recognised. */
enum { HOST_WIDTH = 32 };
/* A terminal that is narrower gives the room of the amounts to hosts and instructions. */
enum { WIDE_TERMINAL = 110 };

struct printer {
	struct sm_grid grid;
	const struct sm_profile *profile;
	const struct sm_table_opts *opts;
	struct sm_top top;
	bool is_table, shows_binary, shows_amounts;
	struct sm_spot *spots; /* by row, if those are addresses */
	struct sm_arena arena;
	struct sm_packer margin; /* of a tree */
	struct sm_ids margins;	 /* by depth: how much of it the rows of that depth have */
};

static void free_printer(struct printer *self)
{
	sm_grid_free(&self->grid);
	sm_top_free(&self->top);
	free(self->spots);
	sm_arena_free(&self->arena);
	sm_packer_free(&self->margin);
	sm_vec_free(&self->margins);
}

static void put_value(struct printer *self, uint64_t value)
{
	const struct sm_value_view *view = &self->top.view;
	if (self->shows_amounts) {
		if (self->is_table)
			sm_put_amount(&self->grid.cell, sm_real_value(view, value), view->unit);
		else
			sm_put_decimal(&self->grid.cell, value, view->decimals);
		sm_grid_end_cell(&self->grid, SM_CELL_NUMBER);
	}
	sm_put_share(&self->grid, (double)value, (double)self->top.total, false);
}

static void put_json_head(struct sm_packer *out, const struct printer *self)
{
	const struct sm_top *top = &self->top;
	sm_put_json_head(out, &top->view, self->opts->by);
	sm_put(out, ", \"total\": ");
	sm_put_decimal(out, top->total, top->view.decimals);
	if (top->of_subject.total) {
		sm_put(out, ", \"matched\": {\"self\": ");
		sm_put_decimal(out, top->of_subject.self, top->view.decimals);
		sm_put(out, ", \"total\": ");
		sm_put_decimal(out, top->of_subject.total, top->view.decimals);
		sm_put(out, "}");
	}
	sm_put(out, ", \"rows\": ");
}

static void put_table_head(struct sm_packer *out, const struct printer *self)
{
	const struct sm_top *top = &self->top;
	const char *callers = self->opts->callers;
	sm_put_whole(out, &top->view, top->total);
	if (top->of_subject.total) {
		sm_put(out, callers ? "The callers of " : "The callees of ");
		sm_put_printable(out, sm_text_of(callers ? callers : self->opts->callees));
		sm_put(out, ", which has ");
		sm_put_self_and_total(out, &top->view, top->of_subject.self, top->of_subject.total,
				      top->total);
		sm_put(out, "\n");
	} else if (!self->opts->as_tree && top->rows.count && !top->rows.items[0].is_called) {
		sm_put(out, "With --no-inline, inlined code counts for its host, as in perf.\n");
	}
	sm_put(out, "\n");
}

static void put_header(struct printer *self)
{
	const struct sm_table_opts *opts = self->opts;
	bool is_table = self->is_table, has_inlined = self->top.ranking.has_inlined;
	const char *names[12] = { 0 }, **next = names;
	if (self->shows_amounts)
		*next++ = "self";
	*next++ = is_table ? "self%" : "self_percent";
	if (self->shows_amounts)
		*next++ = "total";
	*next++ = is_table ? "total%" : "total_percent";
	*next++ = !is_table ? "name" : self->spots ? "offset" : sm_grouping_name(opts->by);
	if (self->shows_binary)
		*next++ = is_table && has_inlined ? "where" : "binary";
	if (opts->by == SM_BY_ADDRESS) {
		*next++ = "function";
		*next++ = "line";
		if (!is_table)
			*next++ = "address";
		*next++ = "instruction";
	}
	if (!is_table && opts->as_tree)
		*next++ = "depth";
	if (!is_table && has_inlined) {
		*next++ = "inlined";
		*next++ = "host";
	}
	sm_grid_header(&self->grid, names);
}

/* An only child stays right below its parent, so that deep stacks do not run off the screen. */
static void put_branch(struct printer *self, const struct sm_top_entry *row)
{
	struct sm_packer *margin = &self->margin;
	bool is_first = row == self->top.rows.items || row[-1].depth < row->depth;
	margin->failed |= !sm_vec_fill_to(&self->margins, (size_t)row->depth + 2);
	if (margin->failed)
		return;
	margin->bytes.count = self->margins.items[row->depth];
	sm_pack(&self->grid.cell, margin->bytes.items, margin->bytes.count);
	if (!is_first || row->has_next_sibling) {
		sm_put(&self->grid.cell, row->has_next_sibling ? "\u251c " : "\u2514 ");
		sm_put(margin, row->has_next_sibling ? "\u2502 " : "  ");
	}
	self->margins.items[row->depth + 1] = (uint32_t)margin->bytes.count;
	sm_grid_end_margin(&self->grid);
}

static void put_name(struct printer *self, const struct sm_top_entry *row)
{
	enum sm_grouping by = self->opts->by;
	if (self->is_table && self->opts->as_tree)
		put_branch(self, row);
	sm_put(&self->grid.cell, self->is_table && by == SM_BY_ADDRESS
					 ? sm_base_name(row->rank.name)
					 : row->rank.name);
	sm_grid_end_cell(&self->grid, by == SM_BY_FUNCTION ? SM_CELL_FUNCTION : SM_CELL_TEXT);
}

static void put_where(struct printer *self, const struct sm_top_entry *row)
{
	struct sm_grid *grid = &self->grid;
	const char *binary = row->rank.binary;
	if (!self->is_table || (row->is_called && !row->host)) {
		sm_grid_text(grid, !binary	    ? "(several)"
				   : self->is_table ? sm_base_name(binary)
						    : binary);
	} else if (!row->host || self->opts->as_tree) {
		sm_grid_text(grid, "inlined");
	} else {
		sm_put(&grid->cell, row->is_called ? "partly inlined in " : "inlined in ");
		sm_grid_end_margin(grid);
		sm_put_short_name(&grid->cell, sm_text_of(row->host), HOST_WIDTH);
		if (row->host_count > 1)
			sm_print(&grid->cell, " +%u", row->host_count - 1);
		sm_grid_end_cell(grid, SM_CELL_FUNCTION);
	}
}

/* The real function, which is the one to annotate, and the innermost line. */
static void put_place(struct printer *self, const struct sm_location *location)
{
	const struct sm_profile *profile = self->profile;
	struct sm_grid *grid = &self->grid;
	if (!location) {
		sm_grid_end_cell(grid, SM_CELL_NULL);
		sm_grid_end_cell(grid, SM_CELL_NULL);
		return;
	}
	const char *source = sm_string_of(profile, sm_function_at(profile, location, 0)->source);
	uint32_t number = profile->lines.items[location->first_line].number;
	sm_put(&grid->cell,
	       sm_string_of(profile,
			    sm_function_at(profile, location, location->line_count - 1)->name));
	sm_grid_end_cell(grid, SM_CELL_FUNCTION);
	if (*source && number)
		sm_print(&grid->cell, "%s:%u", self->is_table ? sm_base_name(source) : source,
			 number);
	sm_grid_end_cell(grid, *source && number ? SM_CELL_TEXT : SM_CELL_NULL);
}

static void put_instruction(struct printer *self, const struct sm_spot *spot)
{
	struct sm_grid *grid = &self->grid;
	enum sm_cell_kind kind = spot->text ? SM_CELL_TEXT : SM_CELL_NULL;
	if (spot->text)
		sm_print(&grid->cell, self->is_table ? "%" PRIx64 ": " : "0x%" PRIx64,
			 spot->address);
	if (!self->is_table)
		sm_grid_end_cell(grid, kind);
	sm_put(&grid->cell, spot->text ? spot->text : "");
	sm_grid_end_cell(grid, kind);
}

static struct sm_error *find_instructions(struct printer *self)
{
	const struct sm_top_entries *rows = &self->top.rows;
	SM_TRY_ALLOC(self->spots = sm_new_array(rows->count, sizeof(*self->spots)));
	for (size_t i = 0; i < rows->count; i++)
		self->spots[i].location = rows->items[i].rank.location;
	return sm_decode_spots(self->profile, self->opts->reading, self->spots, rows->count,
			       &self->arena);
}

static void put_row(struct printer *self, const struct sm_top_entry *row)
{
	struct sm_grid *grid = &self->grid;
	const struct sm_spot *spot = self->spots ? &self->spots[row - self->top.rows.items] : NULL;
	put_value(self, row->rank.self[SM_AFTER]);
	put_value(self, row->rank.total[SM_AFTER]);
	put_name(self, row);
	if (self->shows_binary)
		put_where(self, row);
	if (spot) {
		put_place(self, spot->location);
		put_instruction(self, spot);
	}
	if (!self->is_table && self->opts->as_tree) {
		sm_put_integer(&grid->cell, row->depth);
		sm_grid_end_cell(grid, SM_CELL_NUMBER);
	}
	if (!self->is_table && self->top.ranking.has_inlined) {
		sm_grid_text(grid, !row->is_called ? "always" : row->host ? "partly" : "never");
		sm_put(&grid->cell, row->host ? row->host : "");
		sm_grid_end_cell(grid, row->host ? SM_CELL_TEXT : SM_CELL_NULL);
	}
}

struct sm_error *sm_put_top(struct sm_packer *out, const struct sm_profile *profile,
			    const struct sm_table_opts *opts)
{
	SM_GUARD(free_printer)
	struct printer self = { { out, opts->style, .width = opts->width },
				profile,
				opts,
				.is_table = opts->style == SM_STYLE_TABLE };
	SM_TRY(sm_top_init(profile, opts, &self.top));
	if (opts->by == SM_BY_ADDRESS)
		SM_TRY(find_instructions(&self));

	self.shows_binary = self.top.ranking.has_inlined;
	sm_for_each(rank, &self.top.ranking.ranks)
		self.shows_binary |= opts->by < SM_BY_BINARY &&
				     (!self.is_table || !rank->binary || *rank->binary);
	self.shows_amounts = !self.is_table || !opts->width || opts->width >= WIDE_TERMINAL ||
			     (!self.top.ranking.has_inlined && !self.spots);
	if (opts->style == SM_STYLE_JSON)
		put_json_head(out, &self);
	else if (self.is_table)
		put_table_head(out, &self);
	put_header(&self);
	sm_for_each(row, &self.top.rows)
		put_row(&self, row);
	sm_grid_finish(&self.grid);
	sm_put(out, opts->style == SM_STYLE_JSON ? "}\n" : "");
	return sm_packer_check(&self.margin);
}
