#include "profile/outline.h"

struct branch {
	uint32_t node, parent;
	uint64_t total;
	const char *name;
};

struct branches {
	SM_VEC_FIELDS(struct branch);
};

struct visit {
	size_t branch;
	uint32_t depth;
	const char *host;
};

/* A parent is no smaller than its child and has a lower id, so it always comes first. */
static int largest_first(const void *left, const void *right)
{
	const struct branch *a = left, *b = right;
	return a->total != b->total ? SM_COMPARE(b->total, a->total) : SM_COMPARE(a->node, b->node);
}

static int by_parent(const void *left, const void *right)
{
	const struct branch *a = left, *b = right;
	if (a->parent != b->parent)
		return SM_COMPARE(a->parent, b->parent);
	int order =
		a->total != b->total ? SM_COMPARE(b->total, a->total) : strcmp(a->name, b->name);
	return order ? order : SM_COMPARE(a->node, b->node);
}

static struct sm_error *choose_branches(const struct sm_call_tree *tree,
					const struct sm_ranking *ranking,
					const struct sm_table_opts *opts, struct branches *ret)
{
	double least = (double)tree->values.items[0].total * opts->min_percent / 100;
	for (uint32_t id = 1; id < tree->nodes.count; id++) {
		struct sm_node_key key = tree->nodes.items[id].key;
		struct branch branch = { id, key.parent, tree->values.items[id].total,
					 ranking->ranks.items[sm_rank_of_frame(key.frame)].name };
		SM_TRY_ALLOC(!branch.total || (double)branch.total < least ||
			     sm_vec_push(ret, branch));
	}
	if (opts->limit && opts->limit < ret->count) {
		sm_vec_sort(ret, largest_first);
		ret->count = opts->limit;
	}
	sm_vec_sort(ret, by_parent);
	return NULL;
}

struct sm_error *sm_outline(const struct sm_call_tree *tree, const struct sm_ranking *ranking,
			    const struct sm_table_opts *opts, bool is_inverted,
			    struct sm_top_entries *ret)
{
	SM_AUTO_VEC struct branches branches = { 0 };
	SM_AUTO_VEC SM_VEC(struct visit) pending = { 0 };
	SM_TRY(choose_branches(tree, ranking, opts, &branches));
	SM_TRY_ALLOC(!branches.count || sm_vec_push(&pending, (struct visit){ 0 }));
	while (pending.count) {
		struct visit visit = pending.items[--pending.count];
		const struct branch *branch = &branches.items[visit.branch];
		uint32_t frame = tree->nodes.items[branch->node].key.frame;
		struct sm_top_entry entry = { ranking->ranks.items[sm_rank_of_frame(frame)],
					      visit.depth,
					      .has_next_sibling =
						      branch != sm_vec_last(&branches) &&
						      branch[1].parent == branch->parent,
					      .is_called = !sm_frame_is_inlined(frame) };
		entry.rank.self[SM_AFTER] = tree->values.items[branch->node].self;
		entry.rank.total[SM_AFTER] = branch->total;
		entry.host = entry.is_called || is_inverted ? NULL : visit.host;
		entry.host_count = entry.host != NULL;
		SM_TRY_ALLOC(sm_vec_push(ret, entry));

		struct visit sibling = { visit.branch + 1, visit.depth, visit.host }, child = {
			sm_partition_point(other, &branches, other->parent < branch->node),
			visit.depth + 1, entry.is_called ? branch->name : visit.host
		};
		SM_TRY_ALLOC(!entry.has_next_sibling || sm_vec_push(&pending, sibling));
		if (child.branch < branches.count &&
		    branches.items[child.branch].parent == branch->node)
			SM_TRY_ALLOC(sm_vec_push(&pending, child));
	}
	return NULL;
}
