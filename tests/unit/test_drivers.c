/* The summing and the ordered driver, against each other and against what truly happened. */
#include "pipeline/convert.h"
#include "support/workload.h"
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
	SEED_COUNT = 3,
	STEPS = 250000, /* 50 seconds and 40 MB: several windows of blocks, and many retirements */
};

static struct workload workloads[SEED_COUNT];

static int record_workloads(void **state)
{
	(void)state;
	for (unsigned seed = 0; seed < SEED_COUNT; seed++)
		workloads[seed] = record_workload(seed, STEPS);
	return 0;
}

static int free_workloads(void **state)
{
	(void)state;
	for (unsigned seed = 0; seed < SEED_COUNT; seed++)
		free(workloads[seed].recording.data);
	return 0;
}

static struct sm_profile *convert(const struct workload *workload, enum sm_driver driver,
				  struct sm_convert_opts opts)
{
	struct sm_input input = input_in_memory(workload->recording);
	struct sm_profile *profile;
	opts.size = sizeof(opts);
	opts.symbols = SM_SYMBOLS_NONE;
	assert_ok(sm_convert_with(driver, &input, 1, &opts, &profile));
	assert_true(sm_profile_stat(profile, SM_STAT_SAMPLES) > STEPS / 100);
	return profile;
}

/* A line is `c;c+0x1;c+0x4 VALUE`, and may end in a kernel frame. */
static void check_line(char *line, uint64_t *task_clock)
{
	char *stack = strsep(&line, " ");
	const char *thread = strsep(&stack, ";");
	assert_in_range(thread[0], 'a', 'a' + PROGRAM_COUNT - 1);
	task_clock[thread[0] - 'a'] += strtoull(line, NULL, 10);

	assert_int_equal(strsep(&stack, ";")[0], thread[0]);
	for (const char *frame; (frame = strsep(&stack, ";"));)
		if (frame[0] != thread[0])
			assert_string_equal(frame, "[kernel.kallsyms]+0x0");
}

static void check_against_truth(enum sm_driver driver)
{
	struct sm_write_opts folded = { .format = SM_FORMAT_FOLDED, .event = "task-clock" };
	for (unsigned seed = 0; seed < SEED_COUNT; seed++) {
		struct sm_profile *profile =
			convert(&workloads[seed], driver, (struct sm_convert_opts){ .threads = 3 });
		struct bytes text = written(profile, folded);
		sm_profile_free(profile);

		uint64_t task_clock[PROGRAM_COUNT] = { 0 };
		for (char *rest = text.data; *rest;)
			check_line(strsep(&rest, "\n"), task_clock);
		assert_memory_equal(task_clock, workloads[seed].task_clock, sizeof(task_clock));
		free(text.data);
	}
}

static void summing_driver_sees_each_sample_at_its_own_time(void **state)
{
	(void)state;
	check_against_truth(SM_DRIVER_SUMMING);
}

static void ordered_driver_sees_each_sample_at_its_own_time(void **state)
{
	(void)state;
	check_against_truth(SM_DRIVER_ORDERED);
}

/* Of folded stacks, which are sorted: each driver lists pprof's samples in the order it met them.
 */
static uint64_t hash_stacks(const struct sm_profile *profile, const char *event,
			    enum sm_weight weight)
{
	struct sm_write_opts opts = {
		.threads = 1, .format = SM_FORMAT_FOLDED, .event = event, .weight = weight
	};
	struct bytes text = written(profile, opts);
	uint64_t hash = XXH3_64bits_withSeed(text.data, text.size, sm_profile_pid(profile));
	free(text.data);
	return hash;
}

static uint64_t hash_parts_in_any_order(const struct sm_profile *profile)
{
	uint64_t sum = 0;
	for (size_t i = 0; i < sm_profile_part_count(profile); i++) {
		struct sm_profile *part;
		assert_ok(sm_profile_extract_part(profile, i, &part));
		sum += hash_stacks(part, "cpu-clock", SM_WEIGHT_PERIOD);
		sm_profile_free(part);
	}
	return sum;
}

static void assert_same(const struct sm_profile *a, const struct sm_profile *b)
{
	assert_int_equal(hash_stacks(a, "cpu-clock", SM_WEIGHT_SAMPLES),
			 hash_stacks(b, "cpu-clock", SM_WEIGHT_SAMPLES));
	assert_int_equal(hash_stacks(a, "task-clock", SM_WEIGHT_PERIOD),
			 hash_stacks(b, "task-clock", SM_WEIGHT_PERIOD));
	assert_int_equal(hash_parts_in_any_order(a), hash_parts_in_any_order(b));
}

static void check_agreement(struct sm_convert_opts opts)
{
	static const unsigned threads[SEED_COUNT] = { 1, 2, 7 };
	for (unsigned seed = 0; seed < SEED_COUNT; seed++) {
		opts.threads = threads[seed];
		struct sm_profile *ordered = convert(&workloads[seed], SM_DRIVER_ORDERED, opts);
		struct sm_profile *summed = convert(&workloads[seed], SM_DRIVER_SUMMING, opts);
		assert_int_equal(sm_profile_part_count(summed) > 1000, opts.split);
		assert_same(ordered, summed);
		sm_profile_free(ordered);
		sm_profile_free(summed);
	}
}

static void drivers_agree_on_stacks_and_processes(void **state)
{
	(void)state;
	check_agreement((struct sm_convert_opts){ .split = true });
}

static void drivers_agree_on_filters(void **state)
{
	(void)state;
	const char *comms[] = { "a", "b", "c", NULL };
	check_agreement((struct sm_convert_opts){
		.comms = comms,
		.from = { SM_TIME_FROM_START, UINT64_C(7000000000) },
		.to = { SM_TIME_RECORDED, UINT64_C(40000000000) },
	});
}

static void bytes_do_not_depend_on_the_number_of_threads(void **state)
{
	(void)state;
	struct bytes first = { 0 };
	for (unsigned threads = 1; threads <= 8; threads *= 2) {
		struct sm_profile *profile =
			convert(workloads, SM_DRIVER_SUMMING,
				(struct sm_convert_opts){ .threads = threads });
		struct bytes pprof = written(profile, (struct sm_write_opts){ .threads = threads });
		sm_profile_free(profile);
		if (threads == 1) {
			first = pprof;
			continue;
		}
		assert_int_equal(pprof.size, first.size);
		assert_memory_equal(pprof.data, first.data, first.size);
		free(pprof.data);
	}
	free(first.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(summing_driver_sees_each_sample_at_its_own_time),
		cmocka_unit_test(ordered_driver_sees_each_sample_at_its_own_time),
		cmocka_unit_test(drivers_agree_on_stacks_and_processes),
		cmocka_unit_test(bytes_do_not_depend_on_the_number_of_threads),
		cmocka_unit_test(drivers_agree_on_filters),
	};
	return cmocka_run_group_tests(tests, record_workloads, free_workloads);
}
