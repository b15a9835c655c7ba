/* Address spaces, against a model that has an entry for every address. */
#include "process/space.h"
#include "support/check.h"
#include "support/random.h"

enum {
	ADDRESS_COUNT = 200,
	SPACE_COUNT = 6,
	STEPS = 5000,
};

struct modelled_space {
	struct sm_space space;
	struct {
		uint32_t mapping;
		uint64_t position;
	} model[ADDRESS_COUNT];
};

static void map_at_random(struct sm_space_pool *pool, struct modelled_space *subject, uint64_t base,
			  uint64_t *random)
{
	uint32_t start = random_below(random, ADDRESS_COUNT);
	uint32_t length = 1 + random_below(random, random_below(random, 8) ? 6 : ADDRESS_COUNT);
	uint32_t limit = SM_MIN(start + length, (uint32_t)ADDRESS_COUNT);
	struct sm_extent extent = { .start = base + start, .limit = base + limit };
	extent.position = random_below(random, 1000);
	extent.mapping = random_below(random, 10); /* 0 makes a hole */

	uint32_t version = subject->space.version;
	assert_ok(sm_space_map(pool, &subject->space, extent));
	assert_int_not_equal(subject->space.version, version);
	for (uint32_t at = start; at < limit; at++) {
		subject->model[at].mapping = extent.mapping;
		subject->model[at].position = extent.position + at - start;
	}
}

static void compare_with_model(const struct modelled_space *subject, uint64_t base)
{
	for (uint32_t at = 0; at < ADDRESS_COUNT; at++) {
		const struct sm_extent *found = sm_space_find(subject->space, base + at);
		assert_int_equal(found != NULL, subject->model[at].mapping != 0);
		if (!found)
			continue;
		assert_int_equal(found->mapping, subject->model[at].mapping);
		assert_int_equal(sm_extent_position(found, base + at), subject->model[at].position);
	}
	assert_null(sm_space_find(subject->space, base + ADDRESS_COUNT));
}

/* The spaces share their nodes, so all are compared after a change to any. */
static void map_fork_and_exit(uint64_t base)
{
	struct sm_space_pool pool = { 0 };
	struct modelled_space subjects[SPACE_COUNT] = { 0 };
	uint64_t random = base;

	for (unsigned step = 0; step < STEPS; step++) {
		struct modelled_space *subject = &subjects[random_below(&random, SPACE_COUNT)];
		if (random_below(&random, 10)) {
			map_at_random(&pool, subject, base, &random);
		} else {
			struct modelled_space child = subjects[random_below(&random, SPACE_COUNT)];
			child.space = sm_space_share(child.space);
			sm_space_release(&pool, &subject->space);
			*subject = child;
		}
		for (size_t i = 0; i < SPACE_COUNT; i++)
			compare_with_model(&subjects[i], base);
	}
	sm_space_pool_free(&pool);
}

static void at_the_lowest_addresses(void **state)
{
	(void)state;
	map_fork_and_exit(0);
}

static void at_the_highest_addresses(void **state)
{
	(void)state;
	map_fork_and_exit(UINT64_MAX - ADDRESS_COUNT);
}

static void only_an_exact_repeat_keeps_the_version(void **state)
{
	(void)state;
	const struct sm_extent first = { 10, 20, 100, 1, 5, .placement = 1 };
	const struct sm_extent next[] = {
		{ 10, 20, 100, 1, 5, .placement = 2 },
		{ 11, 20, 100, 1, 5 },
		{ 10, 19, 100, 1, 5 },
		{ 10, 20, 101, 1, 5 },
		{ 10, 20, 100, 2, 5 },
		{ 10, 20, 100, 1, 7 },
	};
	for (size_t i = 0; i < SM_COUNT_OF(next); i++) {
		struct sm_space_pool pool = { 0 };
		struct sm_space space = { 0 };
		assert_ok(sm_space_map(&pool, &space, first));
		uint32_t version = space.version;
		assert_ok(sm_space_map(&pool, &space, next[i]));
		assert_int_equal(space.version == version, i == 0);
		assert_int_equal(sm_space_find(space, 15)->placement == first.placement, i == 0);
		sm_space_pool_free(&pool);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(at_the_lowest_addresses),
		cmocka_unit_test(only_an_exact_repeat_keeps_the_version),
		cmocka_unit_test(at_the_highest_addresses),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
