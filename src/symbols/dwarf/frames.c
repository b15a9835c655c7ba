#include "symbols/dwarf/frames.h"

#include "base/table.h"
#include "symbols/names/demangle.h"

/* Its strings are compared by address. */
struct added_function {
	struct added_key {
		const char *name, *source;
		uint64_t start_line;
	} key;
};

struct framer {
	struct sm_names *names;
	size_t first_function; /* in `names`, which gets those of `added` in order */
	SM_TABLE(struct added_function) added;

	/* The last verdict on folding. */
	const char *symbol, *described;
	bool are_two_functions;
};

static void free_framer(struct framer *framer)
{
	sm_table_free(&framer->added);
}

static bool is_mangled(const char *name)
{
	return sm_starts_with(name, "_Z") || sm_starts_with(name, "_R");
}

/* The variants of a constructor have symbols of their own, but read the same. */
static struct sm_error *compare_names(struct framer *framer, const char *symbol,
				      const char *described)
{
	if (symbol == framer->symbol && described == framer->described)
		return NULL;
	SM_AUTO_FREE char *plain_symbol = NULL, *plain_described = NULL;
	framer->symbol = symbol;
	framer->described = described;
	if (!(framer->are_two_functions = strcmp(symbol, described) != 0))
		return NULL;
	SM_TRY(sm_demangle(symbol, false, &plain_symbol));
	SM_TRY(sm_demangle(described, false, &plain_described));
	framer->are_two_functions = strcmp(plain_symbol ? plain_symbol : symbol,
					   plain_described ? plain_described : described) != 0;
	return NULL;
}

/*
 * The symbol wins, so that a function has one name with lines and without; unless it is that of
 * another function with the same code. C gives one function several names on purpose, so there
 * only the line tables can tell.
 */
static struct sm_error *name_outermost(struct framer *framer, const struct sm_lookup *lookup,
				       bool is_folded, const char *described, const char **ret)
{
	const char *symbol = lookup->symbol;
	*ret = !symbol || (lookup->unsized && described) ? described : symbol;
	if (!described || *ret == described || !lookup->has_aliases ||
	    !(is_folded || (is_mangled(symbol) && is_mangled(described))))
		return NULL;
	SM_TRY(compare_names(framer, symbol, described));
	*ret = framer->are_two_functions ? described : symbol;
	return NULL;
}

/* A lookup gets its whole chain or nothing: without one link, lines go to the wrong function. */
static struct sm_error *add_chain(struct framer *framer, const struct sm_line_answer *answer,
				  const struct sm_line_frame *chain, struct sm_lookup *lookup,
				  struct sm_line_gaps *gaps)
{
	const char *outermost;
	SM_TRY(name_outermost(framer, lookup, answer->is_folded, chain[0].name, &outermost));
	for (size_t i = 1; i < answer->depth; i++) {
		if (!chain[i].name) {
			gaps->damaged = true;
			return NULL;
		}
	}
	for (size_t i = answer->depth; outermost && i--;) {
		struct added_key key = { i ? chain[i].name : outermost, chain[i].source,
					 chain[i].start_line };
		const struct added_function *function = sm_table_put(&framer->added, &key);
		SM_TRY_ALLOC(function);
		struct sm_named_frame frame = { lookup->place, chain[i].line,
						(uint32_t)framer->first_function +
							sm_table_id(&framer->added, function) };
		SM_TRY_ALLOC(sm_vec_push(&framer->names->frames, frame));
	}
	lookup->named = outermost;
	return NULL;
}

struct sm_error *sm_add_line_frames(const struct sm_line_answers *answers,
				    struct sm_lookups *lookups, unsigned threads,
				    struct sm_names *names, struct sm_line_gaps *gaps)
{
	SM_GUARD(free_framer) struct framer framer = { names, names->functions.count };
	for (size_t i = 0; i < lookups->count; i++) {
		const struct sm_line_answer *answer = &answers->items[i];
		if (lookups->items[i].named)
			continue;
		gaps->damaged |= answer->is_damaged;
		if (answer->lacks_dwo && !gaps->missing_dwo)
			gaps->missing_dwo = answer->dwo_path;
		if (answer->depth)
			SM_TRY(add_chain(&framer, answer,
					 &answers->frames.items[answer->first_frame],
					 &lookups->items[i], gaps));
	}

	SM_AUTO_VEC struct sm_function_names functions = { 0 };
	sm_for_each(function, &framer.added)
		SM_TRY_ALLOC(sm_vec_push(
			&functions, (struct sm_function_name){
					    .system_name = function->key.name,
					    .source = function->key.source,
					    .start_line = (uint32_t)function->key.start_line }));
	return sm_names_add_functions(names, &functions, threads);
}
