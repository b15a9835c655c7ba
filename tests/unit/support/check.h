/* cmocka, and assertions on the library's errors and outputs. */
#pragma once

#include <setjmp.h>
#include <stackmill/stackmill.h>
#include <stdarg.h>

#include <cmocka.h>

#define assert_ok(call) check_outcome(call, 0, __FILE__, __LINE__)
#define assert_fails(call, code) check_outcome(call, code, __FILE__, __LINE__)

/* Frees `err`. An `expected` of 0 is success. */
void check_outcome(struct sm_error *err, enum sm_error_code expected, const char *file, int line);

/* `data` is for the caller to free, and has a NUL behind it. */
struct bytes {
	char *data;
	size_t size;
};

struct sm_input input_in_memory(struct bytes bytes);

struct bytes written(const struct sm_profile *profile, struct sm_write_opts opts);

void assert_folded(const struct sm_profile *profile, const char *expected);
