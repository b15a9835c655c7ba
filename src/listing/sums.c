#include "listing/sums.h"

/* The segments of the stacks, as a tree without the branches that have no value. */
struct sm_summed_segment {
	uint64_t total;
	uint32_t first_child, next_sibling;
};

struct sm_membership {
	uint32_t location, group;
};

struct walk {
	struct sm_sums *sums;
	uint32_t *first_membership; /* by location, and one more */
	uint32_t *on_path;	    /* by group: how many of its frames lead to here */
};

struct sm_error *sm_sums_init(const struct sm_profile *profile, const struct sm_value_view *view,
			      struct sm_sums *ret)
{
	const struct sm_stacks *stacks = &profile->stacks;
	ret->profile = profile;
	ret->self = sm_new_array(profile->locations.count, sizeof(*ret->self));
	ret->segments = sm_new_array(stacks->segments.count, sizeof(*ret->segments));
	SM_TRY_ALLOC(ret->self && ret->segments);

	for (size_t id = 0; id < profile->samples.count; id++)
		ret->segments[profile->samples.items[id].stack].total +=
			sm_value_of(profile, view, id);
	for (size_t id = 1; id < stacks->segments.count; id++)
		ret->self[stacks->frames.items[stacks->segments.items[id].start]] +=
			ret->segments[id].total;
	for (uint32_t id = (uint32_t)stacks->segments.count - 1; id; id--) {
		struct sm_summed_segment *parent =
			&ret->segments[stacks->segments.items[id].parent];
		if (!ret->segments[id].total)
			continue;
		parent->total += ret->segments[id].total;
		ret->segments[id].next_sibling = parent->first_child;
		parent->first_child = id;
	}
	return NULL;
}

void sm_sums_free(struct sm_sums *sums)
{
	free(sums->self);
	free(sums->segments);
	sm_vec_free(&sums->memberships);
	sm_vec_free(&sums->groups);
}

struct sm_error *sm_sums_join(struct sm_sums *sums, uint32_t location, uint32_t *group_plus_one)
{
	if (!*group_plus_one) {
		SM_TRY_ALLOC(sm_vec_push(&sums->groups, (struct sm_values){ 0 }));
		*group_plus_one = (uint32_t)sums->groups.count;
	}
	SM_TRY_ALLOC(sm_vec_push(&sums->memberships,
				 (struct sm_membership){ location, *group_plus_one - 1 }));
	sums->groups.items[*group_plus_one - 1].self += sums->self[location];
	return NULL;
}

static void cross(const struct walk *walk, uint32_t id, bool enters)
{
	struct sm_sums *sums = walk->sums;
	const struct sm_stacks *stacks = &sums->profile->stacks;
	const struct sm_segment *segment = &stacks->segments.items[id];
	for (uint32_t i = 0; i < segment->length; i++) {
		const uint32_t *range =
			&walk->first_membership[stacks->frames.items[segment->start + i]];
		for (uint32_t at = range[0]; at < range[1]; at++) {
			uint32_t group = sums->memberships.items[at].group;
			if (!enters)
				walk->on_path[group]--;
			else if (!walk->on_path[group]++)
				sums->groups.items[group].total += sums->segments[id].total;
		}
	}
}

static int by_location(const void *left, const void *right)
{
	const struct sm_membership *a = left, *b = right;
	return SM_COMPARE(a->location, b->location);
}

struct sm_error *sm_sums_add_up(struct sm_sums *sums)
{
	size_t location_count = sums->profile->locations.count;
	SM_AUTO_FREE uint32_t *first = sm_new_array(location_count + 1, sizeof(*first));
	SM_AUTO_FREE uint32_t *on_path = sm_new_array(sums->groups.count, sizeof(*on_path));
	SM_TRY_ALLOC(first && on_path);
	sm_vec_sort(&sums->memberships, by_location);
	sm_for_each(membership, &sums->memberships)
		first[membership->location + 1]++;
	for (size_t id = 0; id < location_count; id++)
		first[id + 1] += first[id];

	const struct walk walk = { sums, first, on_path };
	for (uint32_t id = sums->segments[0].first_child; id;) {
		cross(&walk, id, true);
		uint32_t next = sums->segments[id].first_child;
		for (; !next && id; id = sums->profile->stacks.segments.items[id].parent) {
			cross(&walk, id, false);
			next = sums->segments[id].next_sibling;
		}
		id = next;
	}
	sums->memberships.count = 0;
	return NULL;
}
