#include "symbols/go/frames.h"

#include "base/table.h"

enum { DEEPEST_INLINING = 1000 };

struct runs {
	SM_VEC_FIELDS(struct sm_go_run);
};

struct added_function {
	struct added_key {
		const char *name, *source; /* in the table, so that addresses compare */
		uint64_t start_line;
	} key;
	uint32_t id_plus_one; /* in `names` */
};

struct namer {
	const struct sm_go_table *table;
	struct sm_names *names;
	SM_TABLE(struct added_function) added;

	/* The function in hand. Each frame asks its series again, so they are decoded once. */
	struct sm_go_function function;
	struct runs frame_sizes, file_numbers, lines, inline_indexes;
};

static void free_namer(struct namer *namer)
{
	sm_table_free(&namer->added);
	sm_vec_free(&namer->frame_sizes);
	sm_vec_free(&namer->file_numbers);
	sm_vec_free(&namer->lines);
	sm_vec_free(&namer->inline_indexes);
}

static struct sm_error *decode(const struct namer *namer, uint32_t which, struct runs *ret)
{
	struct sm_go_series series = sm_go_series(namer->table, &namer->function, which);
	ret->count = 0;
	while (sm_go_next_run(&series))
		SM_TRY_ALLOC(sm_vec_push(ret, series.run));
	return NULL;
}

/* -1 if there is none, as the table itself says of code that was not inlined. */
static int32_t value_at(const struct runs *runs, uint32_t offset)
{
	size_t i = sm_partition_point(run, runs, run->end <= offset);
	return i < runs->count ? runs->items[i].value : -1;
}

static struct sm_error *decode_function(struct namer *namer)
{
	struct sm_go_function *function = &namer->function;
	SM_TRY(decode(namer, function->file_numbers, &namer->file_numbers));
	SM_TRY(decode(namer, function->lines, &namer->lines));
	SM_TRY(decode(namer, function->inline_indexes, &namer->inline_indexes));
	if (namer->table->has_start_lines)
		return NULL;
	/* A function whose frame grows has a prologue, which has the line of its declaration. */
	SM_TRY(decode(namer, function->frame_sizes, &namer->frame_sizes));
	if (namer->frame_sizes.count > 1 && namer->lines.count &&
	    !(function->flags & SM_GO_ASSEMBLY))
		function->start_line = (uint32_t)namer->lines.items[0].value;
	return NULL;
}

static struct sm_error *add_frame(struct namer *namer, uint32_t place, const char *name,
				  uint32_t start_line, uint32_t offset)
{
	int32_t file = value_at(&namer->file_numbers, offset),
		line = value_at(&namer->lines, offset);
	struct added_key key = { name, sm_go_file(namer->table, &namer->function, file),
				 start_line };
	struct added_function *function = sm_table_put(&namer->added, &key);
	SM_TRY_ALLOC(function);
	if (!function->id_plus_one) {
		uint32_t id;
		SM_TRY(sm_names_add_function(namer->names, name, "", key.source, start_line, &id));
		function->id_plus_one = id + 1;
	}
	struct sm_named_frame frame = { place, key.source ? (uint32_t)SM_MAX(line, 0) : 0,
					function->id_plus_one - 1 };
	SM_TRY_ALLOC(sm_vec_push(&namer->names->frames, frame));
	return NULL;
}

/* A lookup gets its whole chain or no line: without one link, lines go to the wrong function. */
static struct sm_error *add_chain(struct namer *namer, const struct sm_lookup *lookup,
				  const char *name)
{
	struct sm_names *names = namer->names;
	size_t first = names->frames.count;
	uint32_t offset = (uint32_t)(lookup->address - namer->function.entry);
	for (int32_t index; (index = value_at(&namer->inline_indexes, offset)) >= 0;) {
		struct sm_go_inlined_call call;
		if (names->frames.count - first == DEEPEST_INLINING ||
		    !sm_go_inlined_call(namer->table, &namer->function, index, &call)) {
			names->frames.count = first;
			SM_TRY(sm_names_warn(
				names,
				"frames of %s have no lines: its Go table is damaged, or in a format that is too new",
				names->subject));
			return sm_names_add(names, lookup->place, name, "");
		}
		SM_TRY(add_frame(namer, lookup->place, call.name, call.start_line, offset));
		offset = call.call_offset;
	}
	return add_frame(namer, lookup->place, name, namer->function.start_line, offset);
}

struct sm_error *sm_go_name_lookups(const struct sm_go_table *table, bool with_lines,
				    struct sm_lookups *lookups, struct sm_names *names)
{
	SM_GUARD(free_namer) struct namer namer = { table, names };
	sm_for_each(lookup, lookups) {
		if (lookup->address - namer.function.entry >= namer.function.size) {
			struct sm_go_function function;
			if (!sm_go_function_at(table, lookup->address, &function))
				continue;
			namer.function = function;
			if (with_lines)
				SM_TRY(decode_function(&namer));
		}
		/* The symbol wins, so that a function has one name with DWARF and without. */
		const char *name =
			lookup->symbol && !lookup->unsized ? lookup->symbol : namer.function.name;
		SM_TRY(with_lines ? add_chain(&namer, lookup, name)
				  : sm_names_add(names, lookup->place, name, ""));
		lookup->named = true;
	}
	return NULL;
}
