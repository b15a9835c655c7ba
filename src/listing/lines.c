#include "listing/lines.h"

struct sm_line_node {
	struct sm_line_node_key {
		uint32_t parent_plus_one;
		sm_string function, source;
		uint32_t number;
	} key;
	struct sm_source_line at;
	uint32_t group_plus_one;
};

/* A node that has a value. Sorted, the children of one parent lie together, in the order to show.
 */
struct row {
	uint32_t parent_plus_one, id;
	bool is_foreign; /* not from the file that the function is written in */
	struct sm_listed_line line;
};

struct lister {
	SM_VEC_FIELDS(struct row);
	struct sm_listing *listing;
	uint32_t start_line, context;
	bool fills_gaps;
};

void sm_line_tree_free(struct sm_line_tree *tree)
{
	sm_table_free(tree);
}

struct sm_error *sm_line_tree_build(struct sm_line_tree *tree, const struct sm_subject *subject,
				    struct sm_sums *sums, struct sm_sources *sources)
{
	const struct sm_profile *profile = sums->profile;
	sm_for_each(member, &subject->members) {
		const struct sm_location *location = sm_location_of(profile, member);
		uint32_t parent_plus_one = 0;
		for (uint32_t line = subject->key.name ? member->line + 1 : 0; line--;) {
			const struct sm_function_key *function =
				sm_function_at(profile, location, line);
			struct sm_line_node_key key = {
				parent_plus_one, function->name, function->source,
				profile->lines.items[location->first_line + line].number
			};
			struct sm_line_node *node = sm_table_put(tree, &key);
			SM_TRY_ALLOC(node);
			if (!node->group_plus_one)
				SM_TRY(sm_sources_line(sources, subject->key.file, profile,
						       location, line, &node->at));
			SM_TRY(sm_sums_join(sums, member->location, &node->group_plus_one));
			parent_plus_one = sm_table_id(tree, node) + 1;
		}
	}
	return NULL;
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	const struct sm_source_line *x = &a->line.at, *y = &b->line.at;
	if (a->parent_plus_one != b->parent_plus_one)
		return SM_COMPARE(a->parent_plus_one, b->parent_plus_one);
	if (a->is_foreign != b->is_foreign)
		return SM_COMPARE(a->is_foreign, b->is_foreign);
	int order = strcmp(x->function, y->function);
	order = order ? order : strcmp(x->file ? x->file->path : "", y->file ? y->file->path : "");
	return order ? order : SM_COMPARE(x->number, y->number);
}

/* Nothing records a function's file, so it is taken to be the one with most of its lines. */
static const struct sm_source_file *home_of(const struct lister *lister)
{
	const struct sm_source_file *best = NULL, *last = NULL;
	size_t most = 0, run = 0;
	for (size_t i = 0; i < lister->count && !lister->items[i].parent_plus_one; i++) {
		run = lister->items[i].line.at.file == last ? run + 1 : 1;
		last = lister->items[i].line.at.file;
		if (last && run > most) {
			best = last;
			most = run;
		}
	}
	return best;
}

static size_t indentation_of(struct sm_text text)
{
	size_t count = 0;
	while (count < text.length && (text.chars[count] == ' ' || text.chars[count] == '\t'))
		count++;
	return count;
}

/* Nor is its last line recorded. This only keeps the next function out of the context. */
static bool closes_function(const struct lister *lister, struct sm_source_line line)
{
	struct sm_text text = sm_text_at(&line);
	size_t indentation = indentation_of(text);
	line.number = lister->start_line;
	return indentation < text.length && text.chars[indentation] == '}' &&
	       indentation <= indentation_of(sm_text_at(&line));
}

static struct sm_error *add_text(struct lister *lister, struct sm_source_line line, uint32_t first,
				 uint32_t end)
{
	for (line.number = first; line.number < end; line.number++)
		SM_TRY_ALLOC(sm_vec_push(&lister->listing->lines, (struct sm_listed_line){ line }));
	return NULL;
}

/* `next` is the first line that is not listed yet. A gap is left only where it saves lines. */
static struct sm_error *add_text_before(struct lister *lister, struct sm_source_line line,
					uint32_t next)
{
	uint32_t start = lister->start_line, context = lister->context;
	if (start >= next && start <= line.number) {
		next = SM_MIN(start + 1, line.number);
		SM_TRY(add_text(lister, line, start, next));
	}
	bool is_inside = next > 1 || start == 1;
	bool is_far =
		line.number - next > (uint64_t)context + 1 && !(lister->fills_gaps && is_inside);
	return add_text(lister, line, is_far ? line.number - context : next, line.number);
}

static uint32_t end_of_text_after(const struct lister *lister, struct sm_source_line line,
				  const struct row *following)
{
	uint32_t limit = (uint32_t)line.file->lines.count;
	if (following && following->line.at.file == line.file)
		limit = SM_MIN(limit, following->line.at.number - 1);
	for (uint32_t left = lister->context;
	     left && line.number < limit && !closes_function(lister, line); left--)
		line.number++;
	return line.number + 1;
}

/* Inlining is no deeper than SM_DEEPEST_INLINING. */
static struct sm_error *add_inlined(struct lister *lister, const struct row *parent, uint32_t depth)
{
	struct sm_listed_line line = parent->line;
	line.depth = depth;
	SM_TRY_ALLOC(sm_vec_push(&lister->listing->lines, line));
	for (size_t i = sm_partition_point(row, lister, row->parent_plus_one <= parent->id);
	     i < lister->count && lister->items[i].parent_plus_one == parent->id + 1; i++)
		SM_TRY(add_inlined(lister, &lister->items[i], depth + 1));
	return NULL;
}

static void free_lister(struct lister *lister)
{
	sm_vec_free(lister);
}

struct sm_error *sm_line_tree_list(const struct sm_line_tree *tree,
				   const struct sm_subject *subject, const struct sm_sums *sums,
				   uint32_t context, bool fills_gaps, struct sm_listing *listing)
{
	SM_GUARD(free_lister)
	struct lister lister = { .listing = listing,
				 .start_line = subject->key.start_line,
				 .context = context,
				 .fills_gaps = fills_gaps };
	sm_for_each(node, tree) {
		struct row row = { node->key.parent_plus_one, sm_table_id(tree, node),
				   .line = { node->at, 0, sm_sum_of(sums, node->group_plus_one) } };
		SM_TRY_ALLOC(!row.line.values.total || sm_vec_push(&lister, row));
	}
	sm_vec_sort(&lister, compare_rows);
	const struct sm_source_file *home = home_of(&lister);
	sm_for_each(row, &lister)
		row->is_foreign = !row->line.at.number ||
				  (!row->parent_plus_one && row->line.at.file != home);
	sm_vec_sort(&lister, compare_rows);

	size_t own = sm_partition_point(row, &lister, !row->parent_plus_one);
	for (uint32_t i = 0, next = 1; i < own; i++) {
		const struct row *row = &lister.items[i];
		struct sm_source_line at = row->line.at;
		bool has_context = !row->is_foreign && sm_text_at(&at).chars;
		if (has_context)
			SM_TRY(add_text_before(&lister, at, next));
		SM_TRY(add_inlined(&lister, row, 0));
		if (has_context) {
			next = end_of_text_after(
				&lister, at, i + 1 < own && !row[1].is_foreign ? row + 1 : NULL);
			SM_TRY(add_text(&lister, at, at.number + 1, next));
		}
	}
	return NULL;
}
