/* The samples that we pack by hand, against protobuf-c's. */
#include "output/pprof/sample.h"
#include "support/check.h"
#include "support/random.h"

enum { MOST_IDS = 6000, MOST_VALUES = 20 };

/* Of any length on the wire, and often at the edge of one. */
static uint64_t random_number(uint64_t *random, unsigned most_bits)
{
	uint64_t power = (uint64_t)1 << random_below(random, most_bits);
	return power - 1 + random_below(random, 2) * (1 + random_below(random, 1 << 30) % power);
}

static void assert_packs_alike(Sm__Pprof__Sample *sample)
{
	struct sm_bytes ours = { 0 };
	assert_ok(sm_pprof_pack_sample(sample, &ours));

	for (size_t i = 0; i < sample->n_location_id; i++)
		sample->location_id[i]++;
	Sm__Pprof__Profile profile = SM__PPROF__PROFILE__INIT;
	profile.n_sample = 1;
	profile.sample = &sample;
	uint8_t *theirs = test_malloc(sm__pprof__profile__get_packed_size(&profile));
	assert_int_equal(ours.count, sm__pprof__profile__pack(&profile, theirs));
	assert_memory_equal(ours.items, theirs, ours.count);
	test_free(theirs);
	sm_vec_free(&ours);
}

static void any_sample_gives_the_same_bytes(void **state)
{
	(void)state;
	static uint32_t ids[MOST_IDS];
	uint64_t values[MOST_VALUES], random = 1;
	Sm__Pprof__Label label = SM__PPROF__LABEL__INIT, *labels[] = { &label, &label };
	Sm__Pprof__Sample sample = SM__PPROF__SAMPLE__INIT;
	sample.location_id = ids;
	sample.value = values;
	sample.label = labels;
	for (int round = 0; round < 5000; round++) {
		sample.n_location_id = random_below(&random, round % 10 ? 60 : MOST_IDS);
		sample.n_value = random_below(&random, MOST_VALUES);
		sample.n_label = random_below(&random, 3);
		for (size_t i = 0; i < sample.n_location_id; i++)
			ids[i] = (uint32_t)random_number(&random, 32);
		for (size_t i = 0; i < sample.n_value; i++)
			values[i] = random_number(&random, 64);
		label.num = random_number(&random, 64);
		assert_packs_alike(&sample);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(any_sample_gives_the_same_bytes) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
