// SPDX-License-Identifier: MIT
/* The budget of series over minutes, on a clock that the test turns. */
#include "watch/series.h"

#include "lib/unit.h"

/* Two values a set of labels, and two sets that need no admission: room for two names. */
#define MOST_SERIES 8
#define BUSY 100
#define IDLE 1

static gint64 minutes;

gint64 g_get_monotonic_time(void)
{
	return minutes * 60 * G_USEC_PER_SEC;
}

/* Whether a profile of that one process would go by its name. */
static bool is_named(struct series_budget *budget, const char *process, uint64_t ticks)
{
	g_autoptr(Profile) profile = profile_new_ticks(PROFILE_EVENT_CPU_TIME, 1);
	struct mapping *mapping = profile_mapping(profile, &(struct mapping){});
	struct location *location = profile_location(profile, mapping, LOCATION_TOTAL, 0);
	struct label label = { .key = LABEL_PROCESS, .text = process };
	g_auto(GStrv) names = NULL;

	profile_add_ticks(profile, profile_stack(profile, &location, 1, STACK_NONE),
			  profile_labels(profile, &label, 1), ticks);
	names = series_admit(budget, profile);
	return g_strv_length(names);
}

static void a_name_holds_its_room_for_as_long_as_the_server_does(void **state)
{
	struct series_budget *budget = series_budget_new(MOST_SERIES);

	assert_true(is_named(budget, "gone", BUSY));
	assert_true(is_named(budget, "steady", BUSY));
	minutes += 10;
	assert_true(is_named(budget, "steady", BUSY));
	assert_false(is_named(budget, "new", BUSY));
	minutes += 1;
	assert_true(is_named(budget, "new", BUSY));
	assert_false(is_named(budget, "gone", BUSY));
	series_budget_free(budget);
}

static void names_that_fall_idle_make_room_for_a_busy_one(void **state)
{
	struct series_budget *budget = series_budget_new(MOST_SERIES);

	assert_true(is_named(budget, "first", BUSY));
	assert_true(is_named(budget, "second", BUSY));
	for (int i = 0; i < 11; i++) {
		minutes++;
		assert_true(is_named(budget, "first", IDLE));
		assert_false(is_named(budget, "second", IDLE));
	}
	assert_true(is_named(budget, "new", BUSY));
	minutes += 11;
	assert_true(is_named(budget, "second", IDLE));
	series_budget_free(budget);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_holds_its_room_for_as_long_as_the_server_does),
		cmocka_unit_test(names_that_fall_idle_make_room_for_a_busy_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
