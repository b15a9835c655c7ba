#include "output/annotate/sheet.h"

#include "base/short_name.h"
#include <inttypes.h>

#define HOT "\x1b[1;31m"
#define FAINT "\x1b[2m"
#define PLAIN "\x1b[0m"

enum {
	SHARE_WIDTH = 7,
	AMOUNT_WIDTH = 11,
	WIDE_TERMINAL = 110, /* a narrower one has self values only as shares */
	TAB_WIDTH = 4,
	INLINED_NAME_WIDTH = 40,
	LONGEST_ROW = 400, /* minified code is all one line */
	HOT_PART = 20,	   /* a row with more than one such part of the function is hot */
};

/* Moves what was put since `start` to the right, to end `width` after it. */
static void align_right(struct sm_packer *row, size_t start, size_t width)
{
	size_t size = row->bytes.count - start, padding = size < width ? width - size : 1;
	sm_pack_zeros(row, padding);
	if (row->failed)
		return;
	memmove(row->bytes.items + start + padding, row->bytes.items + start, size);
	memset(row->bytes.items + start, ' ', padding);
}

static void put_amount(struct sm_packer *row, const struct sm_value_view *view, uint64_t value)
{
	size_t start = row->bytes.count;
	if (value)
		sm_put_amount(row, sm_real_value(view, value), view->unit);
	align_right(row, start, AMOUNT_WIDTH);
}

void sm_sheet_put_count(struct sm_sheet *sheet, uint64_t count, size_t width)
{
	size_t start = sheet->row.bytes.count;
	if (count)
		sm_put_amount(&sheet->row, (double)count, "count");
	align_right(&sheet->row, start, width);
}

static bool is_wide(const struct sm_sheet *sheet)
{
	uint32_t width = sheet->annotation->opts->width;
	return !width || width >= WIDE_TERMINAL;
}

void sm_sheet_start_row(struct sm_sheet *sheet, const struct sm_values *given)
{
	const struct sm_annotation *annotation = sheet->annotation;
	struct sm_values values = given ? *given : (struct sm_values){ 0 };
	if (values.self) {
		sm_put_fixed(&sheet->row,
			     100 * (double)values.self / (double)sheet->listing->values.self, 2);
		sm_put(&sheet->row, "%");
	}
	align_right(&sheet->row, 0, SHARE_WIDTH + 1);
	if (is_wide(sheet))
		put_amount(&sheet->row, annotation->view, values.self);
	put_amount(&sheet->row, annotation->view, values.total);
	struct sm_values all = sheet->listing->values;
	bool is_hot = values.self > all.self / HOT_PART || values.total > all.total / HOT_PART;
	sheet->color = !given ? FAINT : is_hot ? HOT : NULL;
}

void sm_sheet_start_header(struct sm_sheet *sheet)
{
	sm_print(&sheet->row, "%*s%*s%*s", SHARE_WIDTH + 1, "self%",
		 is_wide(sheet) ? AMOUNT_WIDTH : 0, is_wide(sheet) ? "self" : "", AMOUNT_WIDTH,
		 "total");
	sheet->color = NULL;
}

void sm_sheet_end_row(struct sm_sheet *sheet)
{
	struct sm_packer *out = sheet->out;
	const struct sm_annotate_opts *opts = sheet->annotation->opts;
	const char *color = opts->color ? sheet->color : NULL;
	struct sm_text row = { (const char *)sheet->row.bytes.items, sheet->row.bytes.count };
	while (row.length && row.chars[row.length - 1] == ' ')
		row.length--;
	sm_put(out, color ? color : "");
	size_t start = out->bytes.count, width = opts->width ? opts->width : LONGEST_ROW;
	sm_put_printable(out, row);
	out->failed |= sheet->row.failed;
	sheet->row.bytes.count = 0;
	if (out->failed)
		return;
	row = (struct sm_text){ (const char *)out->bytes.items + start, out->bytes.count - start };
	if (sm_character_count(row) > width) {
		out->bytes.count = start + sm_prefix_size(row, width - 1);
		sm_put(out, "\u2026");
	}
	sm_put(out, color ? PLAIN "\n" : "\n");
}

static void put_place(struct sm_sheet *sheet, const struct sm_source_line *line)
{
	if (line->file && line->number)
		sm_print(&sheet->row, "%s:%" PRIu32, sm_base_name(line->file->path), line->number);
	else
		sm_put(&sheet->row, "(no line)");
}

void sm_sheet_put_text(struct sm_sheet *sheet, const struct sm_source_line *line, bool is_indented)
{
	struct sm_text text = sm_text_at(line);
	if (!text.chars)
		put_place(sheet, line);
	for (size_t at = 0, column = 0; at < text.length && column < (size_t)4 * LONGEST_ROW;
	     at++) {
		bool is_tab = text.chars[at] == '\t';
		if (!column && !is_indented && (is_tab || text.chars[at] == ' '))
			continue;
		size_t size = is_tab ? TAB_WIDTH - column % TAB_WIDTH : 1;
		sm_pack(&sheet->row, is_tab ? "    " : text.chars + at, size);
		column += size;
	}
}

void sm_sheet_put_inlined(struct sm_sheet *sheet, const struct sm_source_line *line)
{
	sm_put(&sheet->row, "\u21b3 ");
	sm_put_short_name(&sheet->row, sm_text_of(line->function), INLINED_NAME_WIDTH);
	sm_put(&sheet->row, "  ");
	put_place(sheet, line);
	if (sm_text_at(line).chars) {
		sm_put(&sheet->row, "  ");
		sm_sheet_put_text(sheet, line, false);
	}
}
