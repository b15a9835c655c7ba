#include "input/perfetto/clocks.h"

enum {
	FIRST_PRIVATE_ID = 64,
	LAST_PRIVATE_ID = 127,
	UNREACHABLE = 16, /* hops; real chains have one or two */
};

void sm_clocks_free(struct sm_clocks *clocks)
{
	sm_for_each(link, &clocks->links)
		sm_vec_free(&link->offsets);
	sm_table_free(&clocks->links);
	sm_table_free(&clocks->clocks);
}

static uint32_t trace_clock_id(const struct sm_clocks *clocks)
{
	return clocks->trace_clock_id ? clocks->trace_clock_id : SM_CLOCK_BOOTTIME;
}

/* Each machine keeps a time line of its own. */
static void forget_route(const struct sm_clocks *clocks, struct sm_clock *clock)
{
	clock->hops = clock->key.id == trace_clock_id(clocks) ? 0 : UNREACHABLE;
}

struct sm_error *sm_clocks_get(struct sm_clocks *clocks, struct sm_clock_key key,
			       struct sm_clock **ret)
{
	if (key.id < FIRST_PRIVATE_ID || key.id > LAST_PRIVATE_ID)
		key.sequence = 0;
	SM_TRY_ALLOC(*ret = sm_table_put(&clocks->clocks, &key));
	if (!(*ret)->unit) {
		(*ret)->unit = 1;
		forget_route(clocks, *ret);
	}
	return NULL;
}

struct sm_stamp sm_clocks_stamp(struct sm_clocks *clocks, struct sm_clock *clock,
				uint64_t timestamp)
{
	clock->latest = (clock->is_incremental ? clock->latest : 0) + timestamp * clock->unit;
	return (struct sm_stamp){ (int64_t)clock->latest, sm_table_id(&clocks->clocks, clock) + 1 };
}

static void take_if_shorter(struct sm_clocks *clocks, const struct sm_clock_link *link)
{
	struct sm_clock *from = &clocks->clocks.items[link->key.from];
	uint32_t hops = clocks->clocks.items[link->key.to].hops + 1;
	if (hops < from->hops) {
		from->hops = hops;
		from->link = sm_table_id(&clocks->links, link);
	}
}

static struct sm_error *add_offset(struct sm_clocks *clocks, struct sm_stamp from,
				   struct sm_stamp to)
{
	struct sm_clock_pair pair = { from.clock_plus_one - 1, to.clock_plus_one - 1 };
	struct sm_clock_offset offset = { from.time, (uint64_t)to.time - (uint64_t)from.time };
	struct sm_clock_link *link = sm_table_put(&clocks->links, &pair);
	SM_TRY_ALLOC(link && sm_vec_push(&link->offsets, offset));
	take_if_shorter(clocks, link);
	return NULL;
}

struct sm_error *sm_clocks_add_snapshot(struct sm_clocks *clocks, const struct sm_stamp *readings,
					size_t count)
{
	for (size_t from = 0; from < count; from++)
		for (size_t to = 0; to < count; to++)
			if (from != to)
				SM_TRY(add_offset(clocks, readings[from], readings[to]));
	return NULL;
}

static int compare_offsets(const void *left, const void *right)
{
	const struct sm_clock_offset *a = left, *b = right;
	return SM_COMPARE(a->since, b->since);
}

void sm_clocks_settle(struct sm_clocks *clocks)
{
	sm_for_each(clock, &clocks->clocks)
		forget_route(clocks, clock);
	sm_for_each(link, &clocks->links)
		sm_vec_sort(&link->offsets, compare_offsets);
	for (unsigned round = 0; round < UNREACHABLE; round++)
		sm_for_each(link, &clocks->links)
			take_if_shorter(clocks, link);
}

/* By the last snapshot that is not after `time`, else by the first. */
static int64_t cross(const struct sm_clock_link *link, int64_t time)
{
	size_t before = sm_partition_point(offset, &link->offsets, offset->since <= time);
	return (int64_t)((uint64_t)time + link->offsets.items[before ? before - 1 : 0].offset);
}

bool sm_clocks_convert(const struct sm_clocks *clocks, struct sm_stamp stamp, int64_t *ret)
{
	*ret = stamp.time;
	if (!stamp.clock_plus_one)
		return true;
	const struct sm_clock *clock = &clocks->clocks.items[stamp.clock_plus_one - 1];
	while (clock->hops && clock->hops < UNREACHABLE) {
		const struct sm_clock_link *link = &clocks->links.items[clock->link];
		*ret = cross(link, *ret);
		clock = &clocks->clocks.items[link->key.to];
	}
	return !clock->hops;
}

uint64_t sm_clocks_wall_time(const struct sm_clocks *clocks, int64_t time)
{
	struct sm_clock_key trace = { .id = trace_clock_id(clocks) },
			    wall = { .id = SM_CLOCK_REALTIME };
	const struct sm_clock *from = sm_table_find(&clocks->clocks, &trace);
	const struct sm_clock *to = sm_table_find(&clocks->clocks, &wall);
	if (!from || !to)
		return 0;
	struct sm_clock_pair pair = { sm_table_id(&clocks->clocks, from),
				      sm_table_id(&clocks->clocks, to) };
	const struct sm_clock_link *link = sm_table_find(&clocks->links, &pair);
	time = link ? cross(link, time) : from == to ? time : 0;
	return time > 0 ? (uint64_t)time : 0;
}
