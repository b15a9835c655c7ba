/* The library as its callers see it, through the public headers alone. */
#include "support/records.h"
#include "support/workload.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define APP_LINE "app;app+0x10 5\n"
#define DB_LINE "db;db+0x10 7\n"

static struct bytes recording;
static struct sm_input input;

static void put_process(FILE *out, uint32_t pid, const char *name, uint64_t reading)
{
	put_exec(out, (struct stamp){ pid, .time = 1 }, name);
	put_mmap(out, (struct stamp){ pid, .time = 2 }, 0x1000, 0x1000, name);
	put_sample(out, (struct stamp){ pid, .time = 3 }, (uint64_t[]){ reading, 0 },
		   &(struct chain){ 2, { PERF_CONTEXT_USER, 0x1010 } });
}

static int record_two_processes(void **state)
{
	(void)state;
	FILE *out = open_memstream(&recording.data, &recording.size);
	put_header(out);
	put_process(out, 10, "app", 5);
	put_process(out, 20, "db", 5 + 7);
	fclose(out);
	input = input_in_memory(recording);
	return 0;
}

static int free_recording(void **state)
{
	(void)state;
	free(recording.data);
	return 0;
}

static void assert_converts(const struct sm_input *inputs, size_t count, const void *opts,
			    const char *expected)
{
	struct sm_profile *profile;
	assert_ok(sm_convert(inputs, count, opts, &profile));
	assert_folded(profile, expected);
	sm_profile_free(profile);
}

static void reads_memory_with_no_options(void **state)
{
	(void)state;
	assert_converts(&input, 1, NULL, APP_LINE DB_LINE);
}

static void reads_a_descriptor_from_its_position_and_leaves_it_open(void **state)
{
	(void)state;
	int fd = memfd_create("input", 0);
	assert_int_equal(write(fd, "prefix", 6), 6);
	assert_int_equal(pwrite(fd, recording.data, recording.size, 6), recording.size);
	struct sm_input file = { .size = sizeof(file), .kind = SM_INPUT_FD, .fd = fd };
	assert_converts(&file, 1, NULL, APP_LINE DB_LINE);
	assert_int_equal(close(fd), 0);
}

static void older_caller_gets_defaults_for_the_fields_that_it_lacks(void **state)
{
	(void)state;
	struct sm_convert_opts opts = { .size = sizeof(opts), .focus = "db" };
	assert_converts(&input, 1, &opts, DB_LINE);
	opts.size = offsetof(struct sm_convert_opts, focus);
	assert_converts(&input, 1, &opts, APP_LINE DB_LINE);
}

static void newer_caller_may_not_set_the_fields_that_we_lack(void **state)
{
	(void)state;
	struct {
		struct sm_input known;
		uint64_t novelty;
	} newer[] = { { .known = input }, { .known = input } };
	newer[0].known.size = newer[1].known.size = sizeof(newer[0]);
	assert_converts(&newer[0].known, 2, NULL, "app;app+0x10 10\ndb;db+0x10 14\n");

	struct sm_profile *profile;
	newer[1].novelty = 1;
	assert_fails(sm_convert(&newer[0].known, 2, NULL, &profile), SM_ERROR_USAGE);
}

static void wrong_options_are_told_from_options_that_do_not_fit(void **state)
{
	(void)state;
	const size_t size = sizeof(struct sm_convert_opts);
	const struct sm_convert_opts wrong[] = { { 0 },
						 { size, .symbols = 99 },
						 { size, .focus = "(" } };
	struct sm_profile *profile;
	for (size_t i = 0; i < sizeof(wrong) / size; i++)
		assert_fails(sm_convert(&input, 1, &wrong[i], &profile), SM_ERROR_USAGE);
	assert_fails(sm_convert(NULL, 0, NULL, &profile), SM_ERROR_USAGE);

	struct sm_convert_opts by_cpu = { size, .cpus = { &(struct sm_id_range){ 0, 1 }, 1 } };
	assert_fails(sm_convert(&input, 1, &by_cpu, &profile), SM_ERROR_MISMATCH);
}

static void wrong_options_for_writing(void **state)
{
	(void)state;
	const size_t size = sizeof(struct sm_write_opts);
	const struct sm_write_opts format = { size, .format = 99 }, weight = { size, .weight = 99 },
				   event = { size, .event = "cycles" };
	struct sm_profile *profile;
	assert_ok(sm_convert(&input, 1, NULL, &profile));
	assert_fails(sm_profile_write_fd(profile, -1, &format), SM_ERROR_USAGE);
	assert_fails(sm_profile_write_fd(profile, -1, &weight), SM_ERROR_USAGE);
	assert_fails(sm_profile_write_fd(profile, -1, &event), SM_ERROR_MISMATCH);
	assert_fails(sm_profile_write_fd(profile, -1, NULL), SM_ERROR_SYSTEM);
	sm_profile_free(profile);
}

static void bad_data_has_a_file_and_an_offset(void **state)
{
	(void)state;
	struct bytes damaged = { calloc(recording.size + 8, 1), recording.size + 8 };
	memcpy(damaged.data, recording.data, recording.size);
	struct sm_input named = input_in_memory(damaged);
	named.path = "upload";

	struct sm_profile *profile;
	struct sm_error *err = sm_convert(
		&named, 1,
		&(struct sm_convert_opts){ sizeof(struct sm_convert_opts), .strict = true },
		&profile);
	assert_non_null(err);
	assert_string_equal(sm_error_file(err), "upload");
	assert_in_range(sm_error_offset(err), 16, recording.size);
	assert_non_null(strstr(sm_error_message(err), "upload"));
	assert_fails(err, SM_ERROR_BAD_DATA);
	free(damaged.data);
}

static void missing_file_has_no_offset(void **state)
{
	(void)state;
	struct sm_input absent = { .size = sizeof(absent), .path = "/absent/perf.data" };
	struct sm_profile *profile;
	struct sm_error *err = sm_convert(&absent, 1, NULL, &profile);
	assert_non_null(err);
	assert_string_equal(sm_error_file(err), absent.path);
	assert_int_equal(sm_error_offset(err), SM_NO_OFFSET);
	assert_fails(err, SM_ERROR_SYSTEM);
}

static void parts_are_profiles_that_outlive_the_whole(void **state)
{
	(void)state;
	struct sm_convert_opts opts = { .size = sizeof(opts), .split = true };
	struct sm_profile *whole, *part;
	assert_ok(sm_convert(&input, 1, &opts, &whole));
	assert_int_equal(sm_profile_part_count(whole), 2);
	assert_int_equal(sm_profile_pid(whole), UINT32_MAX);
	assert_fails(sm_profile_extract_part(whole, 2, &part), SM_ERROR_USAGE);
	assert_ok(sm_profile_extract_part(whole, 1, &part));
	sm_profile_free(whole);

	assert_int_equal(sm_profile_pid(part), 20);
	assert_string_equal(sm_profile_process_name(part), "db");
	assert_int_equal(sm_profile_stat(part, SM_STAT_SAMPLES), 1);
	assert_folded(part, DB_LINE);
	sm_profile_free(part);
}

struct patience {
	unsigned calls_left;
	pthread_t caller;
	bool ran_out, called_elsewhere;
};

static bool wait_on(void *context, enum sm_stage stage, uint64_t done, uint64_t total)
{
	(void)stage, (void)done, (void)total;
	struct patience *patience = context;
	patience->called_elsewhere |= !pthread_equal(pthread_self(), patience->caller);
	patience->ran_out |= patience->calls_left-- == 0;
	return !patience->ran_out;
}

static struct sm_error *convert_and_write(struct sm_input *from, const char *to,
					  struct patience *patience)
{
	struct sm_callbacks callbacks = { sizeof(callbacks), patience, .progress = wait_on };
	struct sm_convert_opts convert = { sizeof(convert), &callbacks, .threads = 4 };
	struct sm_write_opts write = { sizeof(write), &callbacks, .threads = 4 };
	struct sm_profile *profile = NULL;
	struct sm_error *err = sm_convert(from, 1, &convert, &profile);
	if (!err)
		err = sm_profile_write(profile, to, &write);
	sm_profile_free(profile);
	return err;
}

static void cancelling_at_each_report_in_turn_leaves_nothing_behind(void **state)
{
	(void)state;
	struct workload workload = record_workload(1, 10000);
	struct sm_input large = input_in_memory(workload.recording);
	unsigned calls = 0;
	for (bool cancelled = true; cancelled; calls++) {
		char folder[] = "cancel-XXXXXX", path[64];
		assert_non_null(mkdtemp(folder));
		snprintf(path, sizeof(path), "%s/profile", folder);

		struct patience patience = { calls, .caller = pthread_self() };
		struct sm_error *err = convert_and_write(&large, path, &patience);
		cancelled = patience.ran_out;
		assert_fails(err, cancelled ? SM_ERROR_CANCELLED : 0);
		assert_false(patience.called_elsewhere);
		assert_int_equal(unlink(path) == 0, !cancelled);
		assert_int_equal(rmdir(folder), 0);
	}
	assert_true(calls > 3);
	free(workload.recording.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_memory_with_no_options),
		cmocka_unit_test(reads_a_descriptor_from_its_position_and_leaves_it_open),
		cmocka_unit_test(older_caller_gets_defaults_for_the_fields_that_it_lacks),
		cmocka_unit_test(newer_caller_may_not_set_the_fields_that_we_lack),
		cmocka_unit_test(wrong_options_are_told_from_options_that_do_not_fit),
		cmocka_unit_test(wrong_options_for_writing),
		cmocka_unit_test(bad_data_has_a_file_and_an_offset),
		cmocka_unit_test(missing_file_has_no_offset),
		cmocka_unit_test(parts_are_profiles_that_outlive_the_whole),
		cmocka_unit_test(cancelling_at_each_report_in_turn_leaves_nothing_behind),
	};
	return cmocka_run_group_tests(tests, record_two_processes, free_recording);
}
