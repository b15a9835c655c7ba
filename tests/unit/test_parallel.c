/* Tasks run in any order, and yet are committed, and fail, in the order of their numbers. */
#include "base/parallel.h"
#include "support/check.h"
#include <unistd.h>

enum {
	TASK_COUNT = 300,
	MOST_THREADS = 8,
};

/* cmocka can only fail on the main thread, so the tasks just take notes. */
struct notes {
	size_t first_to_fail;
	size_t by_slot[3 * MOST_THREADS];
	size_t committed[TASK_COUNT], committed_count;
};

static struct sm_error *run(void *context, struct sm_work work)
{
	struct notes *notes = context;
	if (work.index % 50 == 0)
		usleep(2000); /* so that later tasks overtake this one */
	notes->by_slot[work.slot] = work.index;
	return work.index < notes->first_to_fail ? NULL
						 : sm_error_bad_data("task", work.index, "failed");
}

static struct sm_error *commit(void *context, struct sm_work work)
{
	struct notes *notes = context;
	notes->committed[notes->committed_count++] = notes->by_slot[work.slot];
	return NULL;
}

static void assert_committed_in_order(const struct notes *notes, size_t count)
{
	assert_int_equal(notes->committed_count, count);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(notes->committed[i], i);
}

static void commits_in_order_with_each_slot_intact(void **state)
{
	(void)state;
	for (unsigned threads = 1; threads <= MOST_THREADS; threads++) {
		struct notes notes = { .first_to_fail = SIZE_MAX };
		assert_ok(sm_parallel(threads,
				      &(struct sm_job){ TASK_COUNT, &notes, run, commit, NULL }));
		assert_committed_in_order(&notes, TASK_COUNT);
	}
}

static void lowest_failure_wins_though_it_comes_last(void **state)
{
	(void)state;
	for (unsigned threads = 1; threads <= MOST_THREADS; threads++) {
		struct notes notes = { .first_to_fail = 100 };
		struct sm_error *err = sm_parallel(
			threads, &(struct sm_job){ TASK_COUNT, &notes, run, commit, NULL });
		assert_non_null(err);
		assert_int_equal(sm_error_offset(err), 100);
		assert_committed_in_order(&notes, 100);
		sm_error_free(err);
	}
}

static struct sm_error *fail_aside(void *context)
{
	(void)context;
	return sm_error_usage("aside");
}

static void work_aside_is_done_even_without_tasks(void **state)
{
	(void)state;
	assert_fails(sm_parallel(2, &(struct sm_job){ .run = run, .aside = fail_aside }),
		     SM_ERROR_USAGE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(commits_in_order_with_each_slot_intact),
		cmocka_unit_test(lowest_failure_wins_though_it_comes_last),
		cmocka_unit_test(work_aside_is_done_even_without_tasks),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
