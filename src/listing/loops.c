#include "listing/loops.h"

/* Each search is linear, so an absurd function could take the square of its size. */
enum { MOST_VISITS = 1 << 26 };

struct search {
	const struct sm_step *steps;
	uint32_t *reached_from; /* by position: the latest head, plus one */
	uint32_t *pending, pending_count;
	size_t visits;
};

static void reach(struct search *search, struct sm_loop within, uint32_t at)
{
	search->visits++;
	if (at < within.first || at > within.last || search->reached_from[at] == within.first + 1)
		return;
	search->reached_from[at] = within.first + 1;
	search->pending[search->pending_count++] = at;
}

/* The last jump to the head that the head leads to without leaving the range, plus one; or 0. */
static uint32_t find_end(struct search *search, struct sm_loop within)
{
	uint32_t end = 0;
	bool has_all = false;
	for (reach(search, within, within.first); search->pending_count;) {
		uint32_t at = search->pending[--search->pending_count];
		struct sm_step step = search->steps[at];
		if (step.target_plus_one == within.first + 1)
			end = SM_MAX(end, at + 1);
		if (step.target_plus_one)
			reach(search, within, step.target_plus_one - 1);
		if (!step.stops)
			reach(search, within, at + 1);
		for (uint32_t i = within.first; step.is_computed && !has_all && i <= within.last;
		     i++)
			reach(search, within, i);
		has_all |= step.is_computed;
	}
	return end;
}

struct sm_error *sm_find_loops(const struct sm_step *steps, uint32_t count, uint32_t first,
			       struct sm_listing *listing)
{
	SM_AUTO_FREE uint32_t *farthest_plus_one = sm_new_array(count, sizeof(uint32_t));
	SM_AUTO_FREE uint32_t *reached_from = sm_new_array(count, sizeof(uint32_t));
	SM_AUTO_FREE uint32_t *pending = sm_new_array(count, sizeof(uint32_t));
	SM_TRY_ALLOC(farthest_plus_one && reached_from && pending);
	for (uint32_t at = 0; at < count; at++)
		if (steps[at].target_plus_one && steps[at].target_plus_one - 1 <= at)
			farthest_plus_one[steps[at].target_plus_one - 1] = at + 1;

	struct search search = { steps, reached_from, pending };
	for (uint32_t head = 0; head < count && search.visits < MOST_VISITS; head++) {
		uint32_t end = farthest_plus_one[head];
		end = end ? find_end(&search, (struct sm_loop){ head, end - 1 }) : 0;
		SM_TRY_ALLOC(!end ||
			     sm_vec_push(&listing->loops,
					 (struct sm_loop){ first + head, first + end - 1 }));
	}
	return NULL;
}
