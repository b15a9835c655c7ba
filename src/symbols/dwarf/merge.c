#include "symbols/dwarf/merge.h"

#include "base/heap.h"

/* Added to the rank of damage, so that any unit that describes the code wins. */
#define LAST_RANKS (UINT32_C(1) << 31)

void sm_index_merger_free(struct sm_index_merger *merger)
{
	sm_vec_free(&merger->spans);
	sm_vec_free(&merger->sequences);
	sm_vec_free(&merger->units);
	sm_vec_free(&merger->labels);
	sm_vec_free(&merger->records);
	sm_vec_free(&merger->strings);
	sm_index_free(&merger->string_offsets);
	merger->overflowed = false;
}

static struct sm_error *intern(struct sm_index_merger *merger, const struct sm_draft_label *label,
			       uint32_t *ret)
{
	struct sm_bytes *strings = &merger->strings;
	size_t size = label->text.length + 1;
	sm_index_for_each(offset, &merger->string_offsets, label->hash) {
		struct sm_cursor known = { strings->items, offset, strings->count };
		if (sm_dwarf_uleb(&known) == size &&
		    !memcmp(known.data + known.pos, label->text.chars, size)) {
			*ret = offset + 1;
			return NULL;
		}
	}
	uint8_t prefix[SM_LONGEST_LEB128];
	*ret = (uint32_t)strings->count + 1;
	SM_TRY_ALLOC(sm_index_add(&merger->string_offsets, label->hash, strings->count) &&
		     sm_vec_append(strings, prefix, sm_put_uleb(prefix, size) - prefix) &&
		     sm_vec_append(strings, label->text.chars, size));
	return NULL;
}

static bool fits(const struct sm_index_merger *merger, const struct sm_index_draft *draft)
{
	uint64_t strings = merger->strings.count;
	sm_for_each(label, &draft->labels)
		strings += SM_LONGEST_LEB128 + label->text.length + 1;
	return strings < UINT32_MAX && merger->labels.count + draft->labels.count < UINT32_MAX &&
	       merger->spans.count + draft->spans.count < LAST_RANKS;
}

struct sm_error *sm_index_merger_add(struct sm_index_merger *merger,
				     const struct sm_index_draft *draft)
{
	if ((merger->overflowed |= !fits(merger, draft)))
		return NULL;
	sm_for_each(draft_span, &draft->spans) {
		struct sm_line_span span = *draft_span;
		span.unit += (uint32_t)merger->units.count;
		span.rank = (uint32_t)merger->spans.count +
			    (span.function == SM_LINE_DAMAGED ? LAST_RANKS : 0);
		SM_TRY_ALLOC(sm_vec_push(&merger->spans, span));
	}
	sm_for_each(draft_unit, &draft->units) {
		struct sm_line_unit unit = *draft_unit;
		unit.first_record += merger->records.count;
		unit.first_label += (uint32_t)merger->labels.count;
		SM_TRY_ALLOC(sm_vec_push(&merger->units, unit));
	}
	sm_for_each(draft_label, &draft->labels) {
		struct sm_line_label label = { .start_line = draft_label->start_line };
		if (draft_label->text.chars)
			SM_TRY(intern(merger, draft_label, &label.text));
		SM_TRY_ALLOC(sm_vec_push(&merger->labels, label));
	}
	SM_TRY_ALLOC(
		sm_vec_append(&merger->records, draft->records.items, draft->records.count) &&
		sm_vec_append(&merger->sequences, draft->sequences.items, draft->sequences.count));
	return NULL;
}

/* Serves for spans and for ranges, since both begin with their start. */
static int by_start(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;
	return SM_COMPARE(*a, *b);
}

static bool outranks(const struct sm_line_span *a, const struct sm_line_span *b)
{
	return a->rank < b->rank;
}

/* Sweeps over the code, and gives each address to the best of the spans that have begun. */
static struct sm_error *remove_overlaps(struct sm_line_spans *spans, struct sm_line_spans *ret)
{
	SM_AUTO_VEC struct sm_line_spans begun = { 0 };
	sm_vec_sort(spans, by_start);
	uint64_t address = 0;
	for (size_t next = 0; next < spans->count || begun.count;) {
		address = begun.count ? address : spans->items[next].start;
		while (next < spans->count && spans->items[next].start <= address)
			SM_TRY_ALLOC(sm_heap_push(&begun, spans->items[next++], outranks));
		struct sm_line_span best = begun.items[0];
		if (best.end <= address) {
			sm_heap_pop(&begun, outranks);
			continue;
		}
		best.start = address;
		address = best.end =
			next < spans->count ? SM_MIN(best.end, spans->items[next].start) : best.end;
		if (ret->count && sm_vec_last(ret)->rank == best.rank)
			sm_vec_last(ret)->end = best.end;
		else
			SM_TRY_ALLOC(sm_vec_push(ret, best));
	}
	return NULL;
}

/* Leaves the code that more than one of them covers. */
static void keep_overlaps(struct sm_code_ranges *ranges)
{
	size_t kept = 0;
	uint64_t reach = 0;
	sm_vec_sort(ranges, by_start);
	for (size_t i = 0; i < ranges->count; i++) {
		struct sm_code_range range = ranges->items[i];
		if (range.start < reach)
			ranges->items[kept++] =
				(struct sm_code_range){ range.start, SM_MIN(range.end, reach) };
		reach = SM_MAX(reach, range.end);
	}
	ranges->count = kept;
	sm_code_ranges_merge(ranges);
}

#define take_bytes(vec)                                                 \
	((struct sm_cursor){ (const uint8_t *)sm_take((vec)->items), 0, \
			     (vec)->count * sizeof(*(vec)->items) })

struct sm_error *sm_index_merger_finish(struct sm_index_merger *merger, struct sm_line_index *ret)
{
	SM_AUTO_VEC struct sm_line_spans spans = { 0 };
	SM_TRY(remove_overlaps(&merger->spans, &spans));
	keep_overlaps(&merger->sequences);
	*ret = (struct sm_line_index){ {
		[SM_LINE_SPANS] = take_bytes(&spans),
		[SM_LINE_FOLDS] = take_bytes(&merger->sequences),
		[SM_LINE_UNITS] = take_bytes(&merger->units),
		[SM_LINE_LABELS] = take_bytes(&merger->labels),
		[SM_LINE_RECORDS] = take_bytes(&merger->records),
		[SM_LINE_STRINGS] = take_bytes(&merger->strings),
	} };
	return NULL;
}
