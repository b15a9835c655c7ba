#include "output/annotate/instructions.h"

#include "base/short_name.h"
#include <inttypes.h>

enum {
	CONTEXT = 4,	  /* instructions around each that is notable */
	LONGEST_FILL = 4, /* a gap of no more is not worth the row that tells of it */
	SHORT_LOOP = 64,  /* a notable one is shown whole */
	MOST_LANES = 4,	  /* of loops within loops */
	COUNT_WIDTH = 10,
};

/* What is drawn at one instruction. */
struct mark {
	bool is_shown;
	uint8_t lanes[MOST_LANES];
};

enum { EMPTY, OPENS, RUNS, CLOSES };

struct layout {
	struct sm_sheet *sheet;
	struct mark *marks;
	unsigned lane_count;
	int address_width;
	struct sm_values least; /* that an instruction must exceed to be notable */
};

static void show(const struct layout *layout, size_t first, size_t last)
{
	for (size_t i = first; i <= last && i < layout->sheet->listing->instructions.count; i++)
		layout->marks[i].is_shown = true;
}

/* Half a percent of the function; but a flat one still shows its hottest instructions. */
static struct sm_values least_notable(const struct sm_listing *listing)
{
	struct sm_values most = { 0 };
	sm_for_each(instruction, &listing->instructions) {
		most.self = SM_MAX(most.self, instruction->values.self);
		most.total = SM_MAX(most.total, instruction->values.total);
	}
	return (struct sm_values){ SM_MIN(listing->values.self / 200, most.self / 4),
				   SM_MIN(listing->values.total / 200, most.total / 4) };
}

static bool has_notable(const struct layout *layout, size_t first, size_t last)
{
	for (size_t i = first; i <= last; i++) {
		struct sm_values values = layout->sheet->listing->instructions.items[i].values;
		if (values.self > layout->least.self || values.total > layout->least.total)
			return true;
	}
	return false;
}

static int shortest_first(const void *left, const void *right)
{
	const struct sm_loop *a = left, *b = right;
	uint32_t x = a->last - a->first, y = b->last - b->first;
	return x != y ? SM_COMPARE(x, y) : SM_COMPARE(a->first, b->first);
}

/* A loop takes the lane beyond those of all that it overlaps. Lane 0 is next to the code. */
static void draw_loop(struct layout *layout, struct sm_loop loop)
{
	unsigned lane = 0;
	for (size_t i = loop.first; i <= loop.last && lane < MOST_LANES; i++)
		for (unsigned other = lane; other < MOST_LANES; other++)
			lane = layout->marks[i].lanes[other] ? other + 1 : lane;
	if (lane == MOST_LANES)
		return;
	layout->lane_count = SM_MAX(layout->lane_count, lane + 1);
	for (size_t i = loop.first; i <= loop.last; i++)
		layout->marks[i].lanes[lane] = i == loop.first	? OPENS
					       : i == loop.last ? CLOSES
								: RUNS;
	layout->marks[loop.first].is_shown = layout->marks[loop.last].is_shown = true;
	if (loop.last - loop.first < SHORT_LOOP)
		show(layout, loop.first, loop.last);
}

static bool lay_out(struct layout *layout)
{
	const struct sm_listing *listing = layout->sheet->listing;
	bool is_full = layout->sheet->annotation->opts->full;
	SM_AUTO_VEC SM_VEC(struct sm_loop) loops = { 0 };
	if (!sm_vec_append(&loops, listing->loops.items, listing->loops.count))
		return false;
	sm_vec_sort(&loops, shortest_first);
	sm_for_each(loop, &loops)
		if (is_full || has_notable(layout, loop->first, loop->last))
			draw_loop(layout, *loop);

	uint64_t highest = 1;
	for (size_t i = 0; i < listing->instructions.count; i++) {
		const struct sm_instruction *instruction = &listing->instructions.items[i];
		highest = SM_MAX(highest, instruction->address);
		if (is_full || has_notable(layout, i, i))
			show(layout, i - SM_MIN(i, (size_t)CONTEXT), i + CONTEXT);
	}
	for (size_t i = 0, gap = 0; i <= listing->instructions.count; i++) {
		bool ends_gap = i == listing->instructions.count || layout->marks[i].is_shown;
		if (ends_gap && gap <= LONGEST_FILL)
			show(layout, i - gap, i);
		gap = ends_gap ? 0 : gap + 1;
	}
	layout->address_width = 2 + SM_MAX((67 - __builtin_clzll(highest)) / 4, 7);
	return true;
}

/* The lanes as they are just above an instruction, or at it. */
static void put_lanes(const struct layout *layout, size_t index, bool is_at)
{
	static const char *const at[] = { " ", "\u250c", "\u2502", "\u2514" }, *const above[] = {
		" ", " ", "\u2502", "\u2502"
	};
	sm_put(&layout->sheet->row, " ");
	for (unsigned lane = layout->lane_count; lane--;)
		sm_put(&layout->sheet->row, (is_at ? at : above)[layout->marks[index].lanes[lane]]);
}

static void start_remark(const struct layout *layout, size_t before, const struct sm_values *values)
{
	struct sm_sheet *sheet = layout->sheet;
	sm_sheet_start_row(sheet, values);
	sm_print(&sheet->row, "%*s",
		 layout->address_width + (sheet->listing->has_branches ? 2 * COUNT_WIDTH : 0), "");
	put_lanes(layout, before, false);
	sm_put(&sheet->row, " ");
}

static bool is_same_line(const struct sm_source_line *a, const struct sm_source_line *b)
{
	return a->file == b->file && a->number == b->number;
}

/* The function's own line and the innermost one, each where it changes. */
static void put_source(const struct layout *layout, size_t index, const struct sm_instruction *last)
{
	struct sm_sheet *sheet = layout->sheet;
	const struct sm_instruction *instruction = &sheet->listing->instructions.items[index];
	if (!instruction->line_count || !sheet->listing->lines.count)
		return;
	const struct sm_source_line *own = instruction->lines,
				    *inner = own + instruction->line_count - 1;
	bool is_new = !last || !last->line_count || !is_same_line(last->lines, own);
	if (!is_new && is_same_line(&last->lines[last->line_count - 1], inner))
		return;
	if (is_new || inner == own) {
		start_remark(layout, index, NULL);
		if (sm_text_at(own).chars)
			sm_print(&sheet->row, "%" PRIu32 "  ", own->number);
		sm_sheet_put_text(sheet, own, false);
		sm_sheet_end_row(sheet);
	}
	if (inner != own) {
		start_remark(layout, index, NULL);
		sm_sheet_put_inlined(sheet, inner);
		sm_sheet_end_row(sheet);
	}
}

static void put_instruction(const struct layout *layout, size_t index)
{
	struct sm_sheet *sheet = layout->sheet;
	const struct sm_instruction *instruction = &sheet->listing->instructions.items[index];
	sm_sheet_start_row(sheet, &instruction->values);
	if (sheet->listing->has_branches) {
		sm_sheet_put_count(sheet, instruction->taken, COUNT_WIDTH);
		sm_sheet_put_count(sheet, instruction->mispredicted, COUNT_WIDTH);
	}
	sm_print(&sheet->row, "%*" PRIx64, layout->address_width, instruction->address);
	put_lanes(layout, index, true);
	sm_put(&sheet->row, instruction->is_target ? " \u2192   " : "     ");
	sm_put(&sheet->row, instruction->text ? instruction->text : "");
	if (instruction->callee) {
		sm_put(&sheet->row, "  <");
		sm_put_short_name(&sheet->row, sm_text_of(instruction->callee),
				  SM_USUAL_NAME_WIDTH);
		sm_put(&sheet->row, ">");
	}
	sm_sheet_end_row(sheet);
}

static void put_gap(const struct layout *layout, size_t index, size_t skipped)
{
	struct sm_values values = { 0 }; /* totals cannot be added, for recursion */
	bool has_samples = false;
	for (size_t i = index - skipped; i < index; i++) {
		struct sm_values own = layout->sheet->listing->instructions.items[i].values;
		values.self += own.self;
		has_samples |= own.total != 0;
	}
	start_remark(layout, index, has_samples ? &values : NULL);
	sm_put(&layout->sheet->row, "    \u22ee");
	if (skipped)
		sm_print(&layout->sheet->row, "  %zu instructions %s samples", skipped,
			 has_samples ? "with few" : "without");
	sm_sheet_end_row(layout->sheet);
}

void sm_sheet_put_instructions(struct sm_sheet *sheet)
{
	const struct sm_listing *listing = sheet->listing;
	size_t count = listing->instructions.count;
	SM_AUTO_FREE struct mark *marks = sm_new_array(count + 1, sizeof(*marks));
	struct layout layout = { sheet, marks, .least = least_notable(listing) };
	if (!marks || !lay_out(&layout)) {
		sheet->out->failed = true;
		return;
	}
	sm_sheet_start_header(sheet);
	if (listing->has_branches)
		sm_print(&sheet->row, "%*s%*s", COUNT_WIDTH, "taken", COUNT_WIDTH, "mispred.");
	sm_print(&sheet->row, "%*s", layout.address_width, "address");
	sm_sheet_end_row(sheet);

	const struct sm_instruction *last = NULL;
	size_t skipped = 0;
	for (size_t i = 0; i < count; i++) {
		const struct sm_instruction *instruction = &listing->instructions.items[i];
		if (!marks[i].is_shown) {
			skipped++;
			continue;
		}
		if (skipped ||
		    (last && instruction->follows_gap && instruction->line_count && last->size))
			put_gap(&layout, i, skipped);
		put_source(&layout, i, skipped ? NULL : last);
		put_instruction(&layout, i);
		last = instruction;
		skipped = 0;
	}
	if (skipped)
		put_gap(&layout, count, skipped);
}
