#include "profile/ranking.h"

#include "base/text.h"
#include "profile/tree.h"

struct visit {
	uint32_t first_child, next_sibling;
	uint64_t total;
};

void sm_ranking_free(struct sm_ranking *ranking)
{
	sm_strings_free(&ranking->names);
	sm_vec_free(&ranking->ranks);
}

static struct sm_error *rank_named(struct sm_ranking *self, const char *name, const char *binary,
				   uint32_t *ret)
{
	name = *name ? name : "[unknown]";
	if (self->rename)
		SM_TRY(self->rename(self->context, &name));
	SM_TRY(sm_strings_intern(&self->names, sm_text_of(name), ret));
	if (--*ret == self->ranks.count)
		SM_TRY_ALLOC(sm_vec_push(
			&self->ranks,
			(struct sm_rank){ sm_strings_get(&self->names, *ret + 1).chars, binary }));
	struct sm_rank *rank = &self->ranks.items[*ret];
	rank->binary = rank->binary && strcmp(rank->binary, binary) == 0 ? binary : NULL;
	return NULL;
}

/* Code with no source goes by the next best thing that it has. */
static struct sm_error *choose(void *context, const struct sm_location *location, uint32_t line,
			       uint32_t *ret)
{
	struct sm_ranking *self = context;
	const struct sm_profile *profile = self->profile;
	const struct sm_function_key *function = sm_function_at(profile, location, line);
	const struct sm_file_key *file = &profile->files.items[location->key.file].key;
	const char *name = sm_string_of(profile, function->name),
		   *source = sm_string_of(profile, function->source);
	const char *binary = file->kind == SM_FILE_KERNEL ? "[kernel.kallsyms]"
							  : sm_string_of(profile, file->path);
	uint32_t number = profile->lines.items[location->first_line + line].number;

	if (self->by == SM_BY_LINE && *source && number) {
		SM_AUTO_FREE char *place = sm_format("%s:%u", source, number);
		SM_TRY_ALLOC(place);
		return rank_named(self, place, binary, ret);
	}
	if (self->by == SM_BY_FUNCTION || self->by == SM_BY_LINE || file->kind == SM_FILE_NONE)
		return rank_named(self, name, binary, ret);
	return rank_named(self, self->by == SM_BY_FILE && *source ? source : binary, binary, ret);
}

/* A node counts towards its group's total only if no ancestor is of that group. */
static struct sm_error *add_totals(struct sm_ranking *self, enum sm_side side,
				   const struct sm_tree *tree, struct visit *visits)
{
	SM_AUTO_FREE uint32_t *on_path = sm_new_array(self->ranks.count, sizeof(*on_path));
	SM_TRY_ALLOC(on_path);
	for (uint32_t id = (uint32_t)tree->count - 1; id; id--) {
		struct visit *parent = &visits[tree->items[id].key.parent];
		parent->total += visits[id].total;
		visits[id].next_sibling = parent->first_child;
		parent->first_child = id;
	}
	for (uint32_t id = visits[0].first_child; id;) {
		if (!on_path[tree->items[id].key.frame]++)
			self->ranks.items[tree->items[id].key.frame].total[side] +=
				visits[id].total;
		uint32_t next = visits[id].first_child;
		for (; !next && id; id = tree->items[id].key.parent) {
			on_path[tree->items[id].key.frame]--;
			next = visits[id].next_sibling;
		}
		id = next;
	}
	return NULL;
}

static struct sm_error *add_threads(struct sm_ranking *self, enum sm_side side,
				    const struct sm_value_view *view)
{
	const struct sm_profile *profile = self->profile;
	for (size_t id = 0; id < profile->samples.count; id++) {
		uint32_t rank;
		SM_TRY(rank_named(
			self,
			sm_string_of(profile,
				     profile->contexts.items[profile->samples.items[id].context]
					     .key.thread_name),
			"", &rank));
		self->ranks.items[rank].total[side] = self->ranks.items[rank].self[side] +=
			sm_value_of(profile, view, id);
	}
	return NULL;
}

static void free_tree(struct sm_tree *tree)
{
	sm_table_free(tree);
}

struct sm_error *sm_ranking_add(struct sm_ranking *self, enum sm_side side,
				const struct sm_profile *profile, const struct sm_value_view *view)
{
	SM_GUARD(free_tree) struct sm_tree tree = { 0 };
	SM_AUTO_VEC struct sm_ids by_stack = { 0 };
	self->profile = profile;
	if (self->by == SM_BY_THREAD)
		return add_threads(self, side, view);
	SM_TRY(sm_tree_add(&tree, profile, choose, self, &by_stack));
	SM_AUTO_FREE struct visit *visits = sm_new_array(tree.count, sizeof(*visits));
	SM_TRY_ALLOC(visits);
	for (size_t id = 0; id < profile->samples.count; id++) {
		uint32_t node = by_stack.items[profile->samples.items[id].stack];
		uint64_t value = sm_value_of(profile, view, id);
		visits[node].total += value;
		if (node)
			self->ranks.items[tree.items[node].key.frame].self[side] += value;
	}
	return add_totals(self, side, &tree, visits);
}
