// SPDX-License-Identifier: MIT
#include "base/value.h"
#include "lib/unit.h"

#define SECOND 1000000000ULL

typedef bool (*parser)(const char *text, uint64_t *value, GError **error);

static void accepts(parser parse, const char *text, uint64_t expected)
{
	g_autoptr(GError) error = NULL;
	uint64_t value = 0;

	assert_true(parse(text, &value, &error));
	assert_no_error(error);
	if (value != expected)
		fail_msg("'%s' gave %ju, not %ju", text, (uintmax_t)value, (uintmax_t)expected);
}

static void refuses(parser parse, const char *text, const char *reason)
{
	GError *error = NULL;
	uint64_t value = 7;

	if (parse(text, &value, &error))
		fail_msg("'%s' gave %ju", text, (uintmax_t)value);
	assert_int_equal(value, 7);
	assert_true(g_error_matches(error, PROFCTL_ERROR, PROFCTL_ERROR_USAGE));
	assert_contains(error->message, text);
	assert_error_contains(&error, reason);
}

static void counts(void **state)
{
	accepts(value_parse_count, "0", 0);
	accepts(value_parse_count, "010", 10);
	accepts(value_parse_count, " 1K ", 1000);
	accepts(value_parse_count, "1.5k", 1500);
	accepts(value_parse_count, "0X1f", 31);
	accepts(value_parse_count, "0xffffffffffffffff", UINT64_MAX);
	refuses(value_parse_count, "18446744073709551616", "too large");
	refuses(value_parse_count, "18446744073709552k", "too large");
	refuses(value_parse_count, "1.5", "whole number");
}

static void sizes(void **state)
{
	accepts(value_parse_bytes, "16M", 16 << 20);
	accepts(value_parse_bytes, "16 MiB", 16 << 20);
	accepts(value_parse_bytes, "16mb", 16 << 20);
	accepts(value_parse_bytes, ".5g", 512 << 20);
	accepts(value_parse_bytes, "0x1b", 27);
	refuses(value_parse_bytes, "16777216T", "too large");
}

static void rates(void **state)
{
	accepts(value_parse_rate, "999", 999);
	accepts(value_parse_rate, "999Hz", 999);
	accepts(value_parse_rate, "10k", 10000);
	accepts(value_parse_rate, "2.5KHZ", 2500);
	refuses(value_parse_rate, "5s", "10kHz");
}

static void durations(void **state)
{
	accepts(value_parse_duration, "5", 5 * SECOND);
	accepts(value_parse_duration, "0.1s", SECOND / 10);
	accepts(value_parse_duration, "100MS", SECOND / 10);
	accepts(value_parse_duration, "250µs", 250000);
	accepts(value_parse_duration, "2m", 120 * SECOND);
	accepts(value_parse_duration, "1h 1m30s", 3690 * SECOND);
	refuses(value_parse_duration, "1h30", "not a duration");
	refuses(value_parse_duration, "300000d", "too large");
}

static void nonsense(void **state)
{
	const char *const texts[] = { "",    " ",     "-1", "k",   "1x", "0x",	"1,000",
				      "1 2", "1.2.3", ".",  "1e3", "1|", "nan", "1\xff" };
	const parser parsers[] = { value_parse_count, value_parse_bytes, value_parse_rate,
				   value_parse_duration };

	for (size_t p = 0; p < G_N_ELEMENTS(parsers); p++) {
		for (size_t t = 0; t < G_N_ELEMENTS(texts); t++)
			refuses(parsers[p], texts[t], "write it like");
	}
}

static void percentages(void **state)
{
	double percent = 0;

	assert_true(value_parse_percent("5%", &percent, NULL));
	assert_true(percent == 5);
	assert_true(value_parse_percent("0.25", &percent, NULL));
	assert_true(percent == 0.25);
	assert_false(value_parse_percent("-5%", &percent, NULL));
	assert_false(value_parse_percent("5%%", &percent, NULL));
}

static void cpu_lists(void **state)
{
	const char *const wrong[] = { "", "3-1", "1,", "-1", "1-", "a", "8192", "1-2-3" };
	const unsigned int expected[] = { 0, 1, 2, 3, 8 };
	g_autoptr(GArray) cpus = value_parse_cpus("8, 0-3,2", NULL);
	GError *error = NULL;

	assert_int_equal(cpus->len, G_N_ELEMENTS(expected));
	assert_memory_equal(cpus->data, expected, sizeof(expected));
	for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
		assert_null(value_parse_cpus(wrong[i], &error));
		assert_error_contains(&error, "0-3,8");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts),    cmocka_unit_test(sizes),
		cmocka_unit_test(rates),     cmocka_unit_test(durations),
		cmocka_unit_test(nonsense),  cmocka_unit_test(percentages),
		cmocka_unit_test(cpu_lists),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
