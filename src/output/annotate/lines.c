#include "output/annotate/lines.h"

#include "base/limits.h"

enum { NUMBER_WIDTH = 7, LEAST_INLINED_PERCENT = 1 /* of the function */ };

/* It only hands all of its value on to the next inlined call, as wrappers do. */
static bool is_passage(const struct sm_listing *listing, const struct sm_listed_line *line)
{
	return line->depth > 1 && line != sm_vec_last(&listing->lines) &&
	       line[1].depth > line->depth && line[1].values.total == line->values.total;
}

static bool is_shown(const struct sm_sheet *sheet, const struct sm_listed_line *line)
{
	const struct sm_listing *listing = sheet->listing;
	return sheet->annotation->opts->full ||
	       (!is_passage(listing, line) &&
		100 * (double)line->values.total >=
			LEAST_INLINED_PERCENT * (double)listing->values.total);
}

static void put_break(struct sm_sheet *sheet, const struct sm_source_line *last,
		      const struct sm_source_line *line)
{
	if (!line->number || !line->file)
		return;
	if (!last || last->file != line->file) {
		const char *path = line->file->found_at ? line->file->found_at : line->file->path;
		sm_put_printable(sheet->out, sm_text_of(path));
		sm_put(sheet->out, ":\n");
		return;
	}
	if (last->number + 1 == line->number || !sm_text_at(line).chars)
		return;
	sm_sheet_start_row(sheet, NULL);
	sm_print(&sheet->row, "%*s\u22ee", NUMBER_WIDTH - 1, "");
	sm_sheet_end_row(sheet);
}

void sm_sheet_put_lines(struct sm_sheet *sheet)
{
	const struct sm_source_line *last = NULL;
	int indentation[SM_DEEPEST_INLINING + 2] = { 0 }; /* by depth */
	sm_sheet_start_header(sheet);
	sm_print(&sheet->row, "%*s", NUMBER_WIDTH, "line");
	sm_sheet_end_row(sheet);
	sm_for_each(line, &sheet->listing->lines) {
		uint32_t depth = SM_MIN(line->depth, (uint32_t)SM_DEEPEST_INLINING);
		bool shows = !depth || is_shown(sheet, line);
		indentation[depth + 1] = indentation[depth] + (shows ? 2 : 0);
		if (!shows)
			continue;
		if (!depth)
			put_break(sheet, last, &line->at);
		sm_sheet_start_row(sheet, &line->values);
		if (depth) {
			sm_print(&sheet->row, "%*s", NUMBER_WIDTH + 2 + indentation[depth], "");
			sm_sheet_put_inlined(sheet, &line->at);
		} else {
			sm_print(&sheet->row, "%*.0u  ", NUMBER_WIDTH, line->at.number);
			sm_sheet_put_text(sheet, &line->at, true);
			last = &line->at;
		}
		sm_sheet_end_row(sheet);
	}
}
