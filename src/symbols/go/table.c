#include "symbols/go/table.h"

enum {
	INDEX_ENTRY_SIZE = 8, /* the offsets of a function's code and of its record */
	/* Their places in a record's two lists. */
	INLINE_INDEXES = 2,
	INLINE_TREE = 3,
};

static struct sm_cursor from(struct sm_cursor part, uint64_t offset)
{
	sm_cursor_take(&part, offset);
	return part;
}

static uint32_t item(struct sm_cursor list, uint64_t index)
{
	list = from(list, index * sizeof(uint32_t));
	return sm_cursor_u32(&list);
}

/* An offset into the middle of a string is damage, and would give the tail of a wrong name. */
static const char *string_at(struct sm_cursor strings, uint32_t offset)
{
	strings = from(strings, offset);
	const char *string = sm_cursor_string(&strings);
	return string && *string && !(offset && string[-1]) ? string : NULL;
}

/* One more entry than there are functions marks the end of the last. */
static uint32_t entry_offset(const struct sm_go_table *table, uint32_t number)
{
	return item(from(table->functions, (uint64_t)number * INDEX_ENTRY_SIZE), 0);
}

bool sm_go_function_numbered(const struct sm_go_table *table, uint32_t number,
			     struct sm_go_function *ret)
{
	struct sm_cursor index = from(table->functions, (uint64_t)number * INDEX_ENTRY_SIZE);
	uint32_t start = sm_cursor_u32(&index);
	struct sm_cursor record = from(table->functions, sm_cursor_u32(&index));
	uint32_t end = sm_cursor_u32(&index);
	if (index.failed || end < start || sm_cursor_u32(&record) != start)
		return false;

	*ret = (struct sm_go_function){ .entry = table->text + start, .size = end - start };
	ret->name = string_at(table->names, sm_cursor_u32(&record));
	sm_cursor_take(&record, 8); /* the size of its arguments, and where deferred calls run */
	ret->frame_sizes = sm_cursor_u32(&record);
	ret->file_numbers = sm_cursor_u32(&record);
	ret->lines = sm_cursor_u32(&record);
	uint32_t series_count = sm_cursor_u32(&record);
	ret->first_file = sm_cursor_u32(&record);
	ret->start_line = table->has_start_lines ? sm_cursor_u32(&record) : 0;
	const uint8_t *bytes = sm_cursor_take(&record, 4); /* its kind, flags, padding, a count */
	if (!bytes)
		return false;
	uint32_t data_count = bytes[3];
	ret->flags = bytes[1];
	ret->inline_indexes = series_count > INLINE_INDEXES ? item(record, INLINE_INDEXES) : 0;
	sm_cursor_take_array(&record, series_count, sizeof(uint32_t));
	ret->inline_tree = data_count > INLINE_TREE ? item(record, INLINE_TREE) : SM_GO_NO_TREE;
	sm_cursor_take_array(&record, data_count, sizeof(uint32_t));
	return ret->name && !record.failed;
}

bool sm_go_function_at(const struct sm_go_table *table, uint64_t address,
		       struct sm_go_function *ret)
{
	uint32_t low = 0, high = table->function_count;
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		if (entry_offset(table, middle) <= address - table->text)
			low = middle + 1;
		else
			high = middle;
	}
	return low && sm_go_function_numbered(table, low - 1, ret) &&
	       address - ret->entry < ret->size;
}

const char *sm_go_file(const struct sm_go_table *table, const struct sm_go_function *function,
		       int32_t number)
{
	struct sm_cursor slot =
		from(table->unit_files,
		     ((uint64_t)function->first_file + (uint32_t)number) * sizeof(uint32_t));
	uint32_t offset = sm_cursor_u32(&slot);
	return slot.failed ? NULL : string_at(table->files, offset);
}

bool sm_go_inlined_call(const struct sm_go_table *table, const struct sm_go_function *function,
			int32_t index, struct sm_go_inlined_call *ret)
{
	/* Before Go 1.20 there was no start line, and the call's file and line came first. */
	uint64_t size = table->has_start_lines ? 16 : 20, name_at = table->has_start_lines ? 4 : 12;
	struct sm_cursor call =
		from(table->inline_trees, function->inline_tree + (uint32_t)index * size + name_at);
	ret->name = string_at(table->names, sm_cursor_u32(&call));
	ret->call_offset = sm_cursor_u32(&call);
	ret->start_line = table->has_start_lines ? sm_cursor_u32(&call) : 0;
	return !call.failed && ret->name && ret->call_offset < function->size;
}

struct sm_go_series sm_go_series(const struct sm_go_table *table,
				 const struct sm_go_function *function, uint32_t series)
{
	return (struct sm_go_series){ series ? from(table->series, series)
					     : (struct sm_cursor){ 0 },
				      { .value = -1 },
				      function->size,
				      table->instruction_size };
}

static uint32_t read_varint(struct sm_cursor *bytes)
{
	uint32_t value = 0;
	const uint8_t *byte;
	for (unsigned shift = 0; shift < 32 && (byte = sm_cursor_take(bytes, 1)); shift += 7) {
		value |= (uint32_t)(*byte & 0x7f) << shift;
		if (*byte < 0x80)
			return value;
	}
	bytes->failed = true;
	return 0;
}

bool sm_go_next_run(struct sm_go_series *series)
{
	struct sm_go_run *run = &series->run;
	uint32_t change = read_varint(&series->bytes);
	if (!change && run->end)
		return false;
	uint64_t length = (uint64_t)read_varint(&series->bytes) * series->instruction_size;
	if (series->bytes.failed || length > series->function_size - run->end)
		return false;
	run->end += (uint32_t)length;
	run->value = (int32_t)((uint32_t)run->value + (-(change & 1) ^ change >> 1));
	return true;
}
