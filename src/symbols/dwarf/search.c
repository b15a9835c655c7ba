#include "symbols/dwarf/search.h"

#include "base/limits.h"
#include "symbols/dwarf/ranges.h"

/* Empty if the bytes are not there, or are not those that were written. */
static struct sm_cursor view(struct sm_line_index *index, enum sm_line_part part, uint64_t offset,
			     uint64_t size)
{
	struct sm_cursor whole = sm_dwarf_at(index->parts[part], offset);
	struct sm_cursor bytes = sm_dwarf_split_off(&whole, size);
	index->failed |= bytes.failed || (index->entry.file &&
					  !sm_cache_entry_check(&index->entry, part, offset, size));
	return index->failed ? (struct sm_cursor){ .failed = true } : bytes;
}

static void read_item(struct sm_line_index *index, enum sm_line_part part, uint64_t number,
		      size_t size, void *ret)
{
	struct sm_cursor bytes = view(index, part, number * size, size);
	if (bytes.len)
		memcpy(ret, bytes.data, size);
	else
		memset(ret, 0, size);
}

/* The size is read before it is checked, along with what it is the size of. */
static struct sm_cursor read_record(struct sm_line_index *index, enum sm_line_part part,
				    uint64_t offset)
{
	struct sm_cursor cur = sm_dwarf_at(index->parts[part], offset);
	uint64_t size = sm_dwarf_uleb(&cur), prefix = cur.pos - offset;
	index->failed |= cur.failed;
	return sm_dwarf_at(view(index, part, offset, sm_saturating_add(prefix, size)), prefix);
}

/* In a part whose items begin with a range. Gives the number of the one that holds the address. */
static bool find_range(struct sm_line_index *index, enum sm_line_part part, size_t size,
		       uint64_t address, size_t *ret)
{
	const uint8_t *items = index->parts[part].data;
	size_t count = index->parts[part].len / size, low = 0;
	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (sm_load_u64(items + middle * size, false) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	/* Whatever led here, these two neighbours prove the result, so only they are checked. */
	*ret = low ? low - 1 : 0;
	struct sm_cursor pair = view(index, part, *ret * size, ((low > 0) + (low < count)) * size);
	return low && sm_cursor_u64(&pair) <= address && address < sm_cursor_u64(&pair);
}

static const char *read_label(struct sm_line_index *index, const struct sm_line_unit *unit,
			      uint64_t number, uint32_t *start_line)
{
	struct sm_line_label label;
	read_item(index, SM_LINE_LABELS, unit->first_label + number, sizeof(label), &label);
	if (start_line)
		*start_line = label.start_line;
	if (!label.text)
		return NULL;
	struct sm_cursor text = read_record(index, SM_LINE_STRINGS, label.text - 1);
	index->failed |= !sm_cursor_left(&text) || text.data[text.len - 1];
	return index->failed ? NULL : (const char *)text.data + text.pos;
}

/* Steps over a scope's ranges. If one holds the address, `base` becomes the start of the first. */
SM_HOT bool holds(struct sm_cursor *scope, uint64_t address, uint64_t *base)
{
	uint64_t count = sm_dwarf_uleb(scope), at = *base, first = 0;
	bool found = false;
	for (uint64_t i = 0; i < count && !scope->failed; i++) {
		at += sm_dwarf_sleb(scope);
		first = i ? first : at;
		uint64_t length = sm_dwarf_uleb(scope);
		found |= address - at < length;
		at += length;
	}
	*base = found ? first : *base;
	return found;
}

/* Moves from a scope, at its callees, into the one that holds the address. */
static bool enter_callee(struct sm_cursor *scope, uint64_t address, uint64_t *base)
{
	struct sm_cursor callees = *scope;
	while (sm_cursor_left(&callees) && !callees.failed) {
		uint64_t size = sm_dwarf_uleb(&callees);
		struct sm_cursor callee = sm_dwarf_split_off(&callees, size);
		if (holds(&callee, address, base)) {
			*scope = callee;
			return true;
		}
	}
	scope->failed = callees.failed;
	return false;
}

/* A call's place is the line of its caller, which is the frame before. */
static struct sm_error *add_scopes(struct sm_line_index *index, const struct sm_line_unit *unit,
				   uint32_t function, uint64_t address,
				   struct sm_line_frames *frames)
{
	struct sm_cursor scope =
		read_record(index, SM_LINE_RECORDS, unit->first_record + function - 1);
	uint64_t base = 0;
	index->failed |= !holds(&scope, address, &base);
	size_t depth = 0;
	do {
		struct sm_line_frame frame = { 0 };
		frame.name = read_label(index, unit, sm_dwarf_uleb(&scope), &frame.start_line);
		uint64_t call_file = sm_dwarf_uleb(&scope), call_line = sm_dwarf_uleb(&scope);
		if (depth++) {
			sm_vec_last(frames)->source = read_label(index, unit, call_file, NULL);
			sm_vec_last(frames)->line = (uint32_t)call_line;
		}
		SM_TRY_ALLOC(sm_vec_push(frames, frame));
	} while (depth <= SM_DEEPEST_INLINING && enter_callee(&scope, address, &base));
	index->failed |= scope.failed || depth > SM_DEEPEST_INLINING;
	return NULL;
}

static void find_row(struct sm_line_index *index, const struct sm_line_unit *unit,
		     uint32_t position, uint64_t address, struct sm_line_frame *frame)
{
	struct sm_cursor rows =
		read_record(index, SM_LINE_RECORDS, unit->first_record + position - 1);
	uint64_t at = sm_dwarf_uleb(&rows), file = 0, line = 0;
	while (sm_cursor_left(&rows)) {
		uint64_t step = sm_dwarf_uleb(&rows);
		if ((at += step >> 1) > address)
			break;
		line += sm_dwarf_sleb(&rows);
		file = step & 1 ? sm_dwarf_uleb(&rows) : file;
	}
	index->failed |= rows.failed;
	frame->source = read_label(index, unit, file, NULL);
	frame->line = (uint32_t)line;
}

void sm_line_index_describe_unit(struct sm_line_index *index, size_t number,
				 struct sm_line_answer *ret)
{
	struct sm_line_unit unit;
	read_item(index, SM_LINE_UNITS, number, sizeof(unit), &unit);
	if (!(ret->dwo_stamp = unit.dwo_stamp))
		return;
	ret->lacks_dwo = unit.lacks_dwo;
	ret->dwo_path = read_label(index, &unit, unit.dwo_path, NULL);
	ret->compiled_in = read_label(index, &unit, unit.compiled_in, NULL);
	index->failed |= !ret->dwo_path;
}

struct sm_error *sm_line_index_search(struct sm_line_index *index, uint64_t address,
				      struct sm_line_frames *frames, struct sm_line_answer *ret)
{
	struct sm_line_span span;
	struct sm_line_unit unit;
	size_t number;
	*ret = (struct sm_line_answer){ frames->count };
	if (!find_range(index, SM_LINE_SPANS, sizeof(span), address, &number))
		return NULL;
	read_item(index, SM_LINE_SPANS, number, sizeof(span), &span);
	if ((ret->is_damaged = span.function == SM_LINE_DAMAGED))
		return NULL;
	read_item(index, SM_LINE_UNITS, span.unit, sizeof(unit), &unit);

	if (span.function)
		SM_TRY(add_scopes(index, &unit, span.function, address, frames));
	else
		SM_TRY_ALLOC(sm_vec_push(frames, (struct sm_line_frame){ 0 }));
	if (span.rows)
		find_row(index, &unit, span.rows, address, sm_vec_last(frames));
	ret->depth = (uint32_t)(frames->count - ret->first_frame);
	ret->is_folded =
		find_range(index, SM_LINE_FOLDS, sizeof(struct sm_code_range), address, &number);
	sm_line_index_describe_unit(index, span.unit, ret);
	return NULL;
}
