/* The public symbolizer, asked about this very program. */
#include "support/check.h"

#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static struct sm_symbolizer *symbolizer;
static const struct sm_binary_ref self = { sizeof(self), "/proc/self/exe" };
static int warnings;

struct answer {
	size_t visits;
	char names[2][64];
	uint32_t line;
};

static void count_warning(void *context, const char *message)
{
	(void)context, (void)message;
	warnings++;
}

static bool note(void *context, size_t index, const struct sm_frame_name *name)
{
	struct answer *answer = context;
	while (name && name->inlined_into)
		name = name->inlined_into;
	snprintf(answer->names[index], sizeof(*answer->names), "%s", name ? name->function : "");
	answer->line = name ? name->line : answer->line;
	return answer->visits++ == index;
}

static int take_bias(struct dl_phdr_info *program, size_t size, void *ret)
{
	(void)size;
	*(uintptr_t *)ret = program->dlpi_addr;
	return 1;
}

static struct sm_error *ask(const struct sm_binary_ref *binary, struct answer *ret)
{
	uintptr_t bias;
	dl_iterate_phdr(take_bias, &bias);
	uint64_t addresses[] = { UINT64_MAX, (uintptr_t)count_warning - bias };
	return sm_symbolize(symbolizer, binary, SM_POSITION_ADDRESS, addresses, 2, note, ret);
}

static void *ask_on_a_thread(void *answer)
{
	return ask(&self, answer);
}

static void threads_share_it(void **state)
{
	(void)state;
	pthread_t threads[4];
	struct answer answers[4] = { 0 };
	for (size_t i = 0; i < 4; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, ask_on_a_thread, &answers[i]),
				 0);
	for (size_t i = 0; i < 4; i++) {
		void *err;
		pthread_join(threads[i], &err);
		assert_ok(err);
		assert_int_equal(answers[i].visits, 2);
		assert_string_equal(answers[i].names[0], "");
		assert_string_equal(answers[i].names[1], "count_warning");
		assert_in_range(answers[i].line, 19, 23);
	}
}

static void another_build_gives_a_warning_and_no_names(void **state)
{
	(void)state;
	struct answer answer = { 0 };
	warnings = 0;
	assert_ok(ask(&(struct sm_binary_ref){ sizeof(self), self.path, "ABCD" }, &answer));
	assert_int_equal(answer.visits, 2);
	assert_string_equal(answer.names[1], "");
	assert_int_equal(warnings, 1);
}

static void wrong_questions_are_refused(void **state)
{
	(void)state;
	assert_fails(ask(&(struct sm_binary_ref){ sizeof(self) }, NULL), SM_ERROR_USAGE);
	assert_fails(ask(&(struct sm_binary_ref){ sizeof(self), NULL, "../x" }, NULL),
		     SM_ERROR_USAGE);
	assert_fails(ask(&self, &(struct answer){ .visits = 5 }), SM_ERROR_CANCELLED);
}

static int open_symbolizer(void **state)
{
	(void)state;
	struct sm_callbacks callbacks = { sizeof(callbacks), .warning = count_warning };
	return sm_symbolizer_new(
		       &(struct sm_convert_opts){ sizeof(struct sm_convert_opts), &callbacks },
		       &symbolizer) != NULL;
}

static int free_symbolizer(void **state)
{
	(void)state;
	sm_symbolizer_free(symbolizer);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_share_it),
		cmocka_unit_test(another_build_gives_a_warning_and_no_names),
		cmocka_unit_test(wrong_questions_are_refused),
	};
	return cmocka_run_group_tests(tests, open_symbolizer, free_symbolizer);
}
