/* The gate through its public header. tests/cli/test_gate.py has its statistics and its texts. */
#include "support/check.h"
#include "support/records.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct sm_profile *profile_of(const char *folded)
{
	struct sm_input input = input_in_memory((struct bytes){ (char *)folded, strlen(folded) });
	struct sm_profile *profile;
	assert_ok(sm_convert(&input, 1, NULL, &profile));
	return profile;
}

static bool print_row(void *out, const struct sm_gate_row *row)
{
	fprintf(out, "%s %g %g%s%s\n", row->name ? row->name : "whole", row->self_before,
		row->self_after, row->is_significant ? " significant" : "",
		row->fails ? " fails" : "");
	return true;
}

static void rows_and_verdict_outlive_the_options(void **state)
{
	(void)state;
	struct sm_profile *profiles[] = { profile_of("a 1002\nb 5000\n"),
					  profile_of("a 998\nb 5000\n"),
					  profile_of("a 1000\nb 5000\n"),
					  profile_of("a 2000\nb 4000\nc 1\n") };
	const struct sm_profile *const *runs = (const struct sm_profile *const *)profiles;
	struct sm_gate *gate;
	assert_ok(sm_gate_new(
		&(struct sm_runs){ sizeof(struct sm_runs), runs, 3 },
		&(struct sm_runs){ sizeof(struct sm_runs), runs + 3, 1 },
		&(struct sm_gate_opts){ sizeof(struct sm_gate_opts), .confidence = 99 }, &gate));

	struct bytes text;
	FILE *out = open_memstream(&text.data, &text.size);
	assert_ok(sm_gate_rows(gate, print_row, out));
	fclose(out);
	assert_string_equal(text.data, "whole 6000 6001\na 1000 2000 significant fails\n"
				       "b 5000 4000 significant\nc 0 1\n");
	assert_int_equal(sm_gate_verdict(gate), SM_VERDICT_REGRESSION);
	assert_non_null(strstr(sm_gate_reason(gate), "a went from 1,000 to 2,000"));
	size_t before, after;
	sm_gate_median_runs(gate, &before, &after);
	assert_int_equal(before, 2);
	assert_int_equal(after, 0);

	free(text.data);
	sm_gate_free(gate);
	for (size_t i = 0; i < 4; i++)
		sm_profile_free(profiles[i]);
}

static void wrong_options_are_refused(void **state)
{
	(void)state;
	struct sm_profile *profile = profile_of("a 5\n");
	struct sm_runs side = { sizeof(side), (const struct sm_profile *const *)&profile, 1 };
	struct sm_gate_opts opts = { sizeof(opts), .confidence = 0.95 };
	struct sm_gate *gate;
	assert_fails(sm_gate_new(&side, &side, &opts, &gate), SM_ERROR_USAGE);
	assert_fails(sm_gate_new(&side, NULL, NULL, &gate), SM_ERROR_USAGE);
	assert_ok(sm_gate_new(&side, &side, NULL, &gate));
	assert_int_equal(sm_gate_verdict(gate), SM_VERDICT_NONE);
	assert_string_equal(sm_gate_reason(gate), "");
	sm_gate_free(gate);
	sm_profile_free(profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rows_and_verdict_outlive_the_options),
		cmocka_unit_test(wrong_options_are_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
