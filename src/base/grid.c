#include "base/grid.h"

#include "base/short_name.h"

enum { GAP = 2, NARROWEST = 12 };

void sm_grid_free(struct sm_grid *grid)
{
	sm_packer_free(&grid->cell);
	sm_packer_free(&grid->texts);
	sm_vec_free(&grid->cells);
}

static struct sm_text text_at(const struct sm_packer *packer, size_t start, size_t size)
{
	return size ? (struct sm_text){ (const char *)packer->bytes.items + start, size }
		    : sm_text_of("");
}

static struct sm_text text_of(const struct sm_grid *grid, size_t cell)
{
	return text_at(&grid->texts, grid->cells.items[cell].start, grid->cells.items[cell].size);
}

static bool is_text(enum sm_cell_kind kind)
{
	return kind == SM_CELL_TEXT || kind == SM_CELL_FUNCTION;
}

static void put_csv(struct sm_packer *out, struct sm_text text, enum sm_cell_kind kind)
{
	bool is_quoted =
		memchr(text.chars, ',', text.length) || memchr(text.chars, '"', text.length);
	sm_put(out, is_quoted ? "\"" : "");
	/* A spreadsheet would run it as a formula. */
	sm_put(out, is_text(kind) && text.length && strchr("=+-@", *text.chars) ? "'" : "");
	for (size_t i = 0; i < text.length; i++)
		sm_pack(out, text.chars[i] == '"' ? "\"\"" : text.chars + i,
			text.chars[i] == '"' ? 2 : 1);
	sm_put(out, is_quoted ? "\"" : "");
}

static void put_json_member(struct sm_grid *grid, struct sm_text text, enum sm_cell_kind kind)
{
	size_t column = grid->ended % grid->columns;
	sm_put(grid->out, column ? ", " : grid->ended == grid->columns ? "[\n{" : ",\n{");
	sm_put_json(grid->out, text_of(grid, column));
	sm_put(grid->out, kind == SM_CELL_NULL ? ": null" : ": ");
	if (is_text(kind))
		sm_put_json(grid->out, text);
	else
		sm_pack(grid->out, text.chars, text.length);
	sm_put(grid->out, column + 1 == grid->columns ? "}" : "");
}

void sm_grid_end_cell(struct sm_grid *grid, enum sm_cell_kind kind)
{
	struct sm_text text = text_at(&grid->cell, 0, grid->cell.bytes.count);
	struct sm_cell cell = { grid->texts.bytes.count, 0, kind, grid->margin };
	grid->cell.bytes.count = grid->margin = 0;
	grid->out->failed |= grid->cell.failed || grid->texts.failed;
	if (grid->out->failed)
		return;
	if (grid->style == SM_STYLE_JSON && grid->ended >= grid->columns) {
		put_json_member(grid, text, kind);
	} else if (grid->style == SM_STYLE_CSV) {
		grid->texts.bytes.count = 0;
		sm_put_printable(&grid->texts, text);
		put_csv(grid->out, text_at(&grid->texts, 0, grid->texts.bytes.count), kind);
		sm_put(grid->out, (grid->ended + 1) % grid->columns ? "," : "\n");
	} else {
		sm_put_printable(&grid->texts, text);
		cell.size = grid->texts.bytes.count - cell.start;
		grid->out->failed |= !sm_vec_push(&grid->cells, cell);
	}
	grid->ended++;
}

void sm_grid_header(struct sm_grid *grid, const char *const *names)
{
	while (names[grid->columns])
		grid->columns++;
	for (; *names; names++)
		sm_grid_text(grid, *names);
}

struct column {
	size_t width;
	bool has_text;
};

/* The widest text gives way first. */
static void fit(const struct sm_grid *grid, struct column *columns)
{
	size_t total = GAP * (grid->columns - 1);
	for (size_t i = 0; i < grid->columns; i++) {
		if (grid->width && columns[i].has_text)
			columns[i].width = SM_MIN(columns[i].width, grid->width);
		total += columns[i].width;
	}
	for (; grid->width && total > grid->width; total--) {
		struct column *widest = NULL;
		for (struct column *column = columns; column < columns + grid->columns; column++)
			if (column->has_text && column->width > NARROWEST &&
			    (!widest || column->width > widest->width))
				widest = column;
		if (!widest)
			return;
		widest->width--;
	}
}

static void put_spaces(struct sm_packer *out, size_t count)
{
	while (count--)
		sm_put(out, " ");
}

/* Both ends of a name tell more than its middle. */
static void put_ends(struct sm_packer *out, struct sm_text text, size_t width)
{
	size_t count = sm_character_count(text);
	if (count <= width) {
		sm_pack(out, text.chars, text.length);
		return;
	}
	size_t tail = width / 2, tail_start = sm_prefix_size(text, count - tail);
	sm_pack(out, text.chars, sm_prefix_size(text, width - 1 - tail));
	sm_put(out, "\u2026");
	sm_pack(out, text.chars + tail_start, text.length - tail_start);
}

/* Gives the cell's text in at most `width` characters. It lasts until the next call. */
static struct sm_text shorten(struct sm_grid *grid, size_t index, size_t width)
{
	struct sm_cell cell = grid->cells.items[index];
	struct sm_text text = text_of(grid, index);
	if (cell.kind != SM_CELL_FUNCTION && sm_character_count(text) <= width)
		return text;
	size_t margin_width = sm_character_count((struct sm_text){ text.chars, cell.margin });
	if (cell.margin && margin_width + NARROWEST / 2 > width)
		cell.margin = margin_width = 0;
	struct sm_text name = { text.chars + cell.margin, text.length - cell.margin };
	size_t room = width - margin_width;

	SM_GUARD(sm_packer_free) struct sm_packer shorter = { 0 };
	if (cell.kind == SM_CELL_FUNCTION) {
		sm_put_short_name(&shorter, name, SM_MIN(room, (size_t)SM_USUAL_NAME_WIDTH));
		name = text_at(&shorter, 0, shorter.bytes.count);
	}
	grid->cell.bytes.count = 0;
	sm_pack(&grid->cell, text.chars, cell.margin);
	put_ends(&grid->cell, name, room);
	grid->out->failed |= shorter.failed || grid->cell.failed;
	return text_at(&grid->cell, 0, grid->cell.bytes.count);
}

static void put_table(struct sm_grid *grid)
{
	size_t per_row = grid->columns;
	SM_AUTO_FREE struct column *columns = sm_new_array(per_row, sizeof(*columns));
	grid->out->failed |= !columns;
	if (!columns || !per_row)
		return;
	for (size_t i = 0; i < grid->cells.count; i++) {
		struct column *column = &columns[i % per_row];
		column->width =
			SM_MAX(column->width, sm_character_count(shorten(grid, i, SIZE_MAX)));
		column->has_text |= i >= per_row && is_text(grid->cells.items[i].kind);
	}
	fit(grid, columns);
	for (size_t i = 0, owed = 0; i < grid->cells.count && !grid->out->failed; i++) {
		struct column column = columns[i % per_row];
		struct sm_text text = shorten(grid, i, column.width);
		size_t count = sm_character_count(text),
		       before = column.has_text ? 0 : column.width - count;
		put_spaces(grid->out, text.length ? owed + before : 0);
		sm_pack(grid->out, text.chars, text.length);
		owed = (text.length ? 0 : owed + before) + GAP + column.width - before - count;
		if ((i + 1) % per_row == 0) {
			sm_put(grid->out, "\n");
			owed = 0;
		}
	}
}

void sm_grid_finish(struct sm_grid *grid)
{
	grid->out->failed |= grid->texts.failed;
	if (grid->style == SM_STYLE_JSON)
		sm_put(grid->out, grid->ended > grid->columns ? "\n]" : "[]");
	else if (grid->style == SM_STYLE_TABLE && !grid->out->failed)
		put_table(grid);
}
