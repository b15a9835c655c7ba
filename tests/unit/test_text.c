/* Escaping the bytes of a recording, at the edges of UTF-8. */
#include "base/text.h"
#include "support/check.h"

static void assert_escapes(struct sm_text text, enum sm_escape escape, const char *expected)
{
	struct sm_bytes out = { 0 };
	assert_true(sm_append_escaped(&out, text, escape) && sm_vec_push(&out, 0));
	assert_string_equal((const char *)out.items, expected);
	sm_vec_free(&out);
}

static void valid_text_is_kept(void **state)
{
	(void)state;
	static const char *const texts[] = {
		"", " ~", "\xc2\xa0", "\xe0\xa0\x80", "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf",
	};
	for (size_t i = 0; i < SM_COUNT_OF(texts); i++)
		assert_escapes(sm_text_of(texts[i]), SM_ESCAPE_CONTROL, texts[i]);
}

static void invalid_bytes_are_escaped(void **state)
{
	(void)state;
	static const char *const cases[][2] = {
		{ "\x80", "\\x80" },				/* no first byte */
		{ "\xe2\x82z", "\\xe2\\x82z" },			/* no last byte */
		{ "\xc0\xaf", "\\xc0\\xaf" },			/* longer than needed */
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },		/* a surrogate */
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80" }, /* beyond Unicode */
		{ "\xff\xc3\xa9", "\\xff\xc3\xa9" },		/* good after bad */
	};
	for (size_t i = 0; i < SM_COUNT_OF(cases); i++)
		assert_escapes(sm_text_of(cases[i][0]), SM_ESCAPE_INVALID, cases[i][1]);
}

static void character_is_not_completed_from_beyond_the_text(void **state)
{
	(void)state;
	assert_escapes((struct sm_text){ "\xc3\xa9", 1 }, SM_ESCAPE_INVALID, "\\xc3");
}

static void controls_are_escaped_only_on_request(void **state)
{
	(void)state;
	const char *controls = "\n\x7f\xc2\x9b\xe2\x80\xa8";
	assert_escapes(sm_text_of(controls), SM_ESCAPE_INVALID, controls);
	assert_escapes(sm_text_of(controls), SM_ESCAPE_CONTROL,
		       "\\x0a\\x7f\\xc2\\x9b\\xe2\\x80\\xa8");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(valid_text_is_kept),
		cmocka_unit_test(invalid_bytes_are_escaped),
		cmocka_unit_test(character_is_not_completed_from_beyond_the_text),
		cmocka_unit_test(controls_are_escaped_only_on_request),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
