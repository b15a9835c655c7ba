#include "process/space.h"

#include "base/index.h"

/*
 * A treap: a search tree by address, and a heap by random priority, which keeps it shallow.
 * Functions consume the references that they are given. When memory runs out they lose nodes
 * instead of failing, and the pool remembers.
 */
struct sm_space_node {
	struct sm_extent extent;
	struct sm_space_node *left, *right;
	uint32_t references, priority;
};

void sm_space_pool_free(struct sm_space_pool *pool)
{
	sm_arena_free(&pool->arena);
}

static struct sm_space_node *share(struct sm_space_node *node)
{
	if (node)
		node->references++;
	return node;
}

static void release(struct sm_space_pool *pool, struct sm_space_node *node)
{
	if (!node || --node->references)
		return;
	release(pool, node->left);
	release(pool, node->right);
	node->left = pool->free_nodes;
	pool->free_nodes = node;
}

static struct sm_space_node *new_node(struct sm_space_pool *pool, struct sm_extent extent)
{
	struct sm_space_node *node = pool->free_nodes;
	if (node)
		pool->free_nodes = node->left;
	else
		node = sm_arena_alloc(&pool->arena, sizeof(*node));
	pool->failed |= !node;
	if (!node)
		return NULL;
	/* The pool's address makes the sequence one that a recording cannot be built against. */
	uint64_t seed = ++pool->random + (uintptr_t)pool;
	*node = (struct sm_space_node){ extent, NULL, NULL, 1, sm_hash(&seed, sizeof(seed)) };
	return node;
}

/* Gives a node that is safe to change: this one if nobody else holds it, else a copy. */
static struct sm_space_node *own(struct sm_space_pool *pool, struct sm_space_node *node)
{
	if (!node || node->references == 1)
		return node;
	node->references--;
	struct sm_space_node *copy = new_node(pool, node->extent);
	if (copy) {
		copy->left = share(node->left);
		copy->right = share(node->right);
		copy->priority = node->priority;
	}
	return copy;
}

/* Everything in `low` lies below everything in `high`. */
static struct sm_space_node *join(struct sm_space_pool *pool, struct sm_space_node *low,
				  struct sm_space_node *high)
{
	if (!low || !high)
		return low ? low : high;
	if (low->priority > high->priority) {
		if ((low = own(pool, low)))
			low->right = join(pool, low->right, high);
		return low;
	}
	if ((high = own(pool, high)))
		high->left = join(pool, low, high->left);
	return high;
}

/* Separates the extents that start below `address`, shortened to end there, from the rest. */
static void split(struct sm_space_pool *pool, struct sm_space_node *node, uint64_t address,
		  struct sm_space_node **low, struct sm_space_node **high)
{
	node = own(pool, node);
	if (!node) {
		*low = *high = NULL;
	} else if (node->extent.start < address) {
		node->extent.limit = SM_MIN(node->extent.limit, address);
		*low = node;
		split(pool, node->right, address, &node->right, high);
	} else {
		*high = node;
		split(pool, node->left, address, low, &node->left);
	}
}

static bool is_same(const struct sm_extent *a, const struct sm_extent *b)
{
	return a->start == b->start && a->limit == b->limit && a->position == b->position &&
	       a->mapping == b->mapping && a->protection == b->protection;
}

struct sm_error *sm_space_map(struct sm_space_pool *pool, struct sm_space *space,
			      struct sm_extent extent)
{
	struct sm_space_node *low, *rest, *covered, *high, *tail = NULL;
	const struct sm_extent *last = sm_space_find(*space, extent.limit - 1);
	if (last && is_same(last, &extent))
		return NULL;
	if (last && last->limit > extent.limit) {
		struct sm_extent upper = *last;
		upper.start = extent.limit;
		upper.position = sm_extent_position(last, extent.limit);
		tail = new_node(pool, upper);
	}
	split(pool, space->root, extent.start, &low, &rest);
	split(pool, rest, extent.limit, &covered, &high);
	release(pool, covered);

	if (extent.mapping)
		low = join(pool, low, new_node(pool, extent));
	space->root = join(pool, low, join(pool, tail, high));
	space->version = ++pool->versions;
	return pool->failed || !space->version ? sm_error_no_memory() : NULL;
}

const struct sm_extent *sm_space_find_from(struct sm_space space, uint64_t address)
{
	const struct sm_extent *found = NULL;
	for (const struct sm_space_node *node = space.root; node;) {
		if (address >= node->extent.limit) {
			node = node->right;
			continue;
		}
		found = &node->extent;
		node = address < found->start ? node->left : NULL;
	}
	return found;
}

const struct sm_extent *sm_space_find(struct sm_space space, uint64_t address)
{
	const struct sm_extent *extent = sm_space_find_from(space, address);
	return extent && extent->start <= address ? extent : NULL;
}

struct sm_space sm_space_share(struct sm_space space)
{
	share(space.root);
	return space;
}

void sm_space_release(struct sm_space_pool *pool, struct sm_space *space)
{
	release(pool, space->root);
	*space = (struct sm_space){ 0 };
}
