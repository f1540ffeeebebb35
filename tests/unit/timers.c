// SPDX-License-Identifier: MIT
/* The calls of timers, against a model of their rules. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#include <profctl.h>

#include "input/input.h"
#include "lib/unit.h"
#include "libprofctl/timer/snapshot.h"
#include "profile/timers.h"

#define STEPS 20000

static int64_t query(const char *name, const char *figure, unsigned int flags)
{
	int64_t value;

	assert_int_equal(profctl_timer_query(name, figure, flags, &value), 0);
	return value;
}

static void assert_fails(int result, int cause)
{
	assert_int_equal(errno, cause);
	assert_int_equal(result, -1);
}

static struct profile *take_snapshot(void)
{
	FILE *stream = profctl_timer_snapshot();
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fileno(stream));
	g_autoptr(GError) error = NULL;
	struct profile *profile = input_read(path, &error);

	assert_no_error(error);
	fclose(stream);
	return profile;
}

static void in_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, function, argument), 0);
	pthread_join(thread, NULL);
}

static int reset(void **state)
{
	profctl_timers_enable();
	profctl_timers_reset();
	return 0;
}

/* Names of each length that is hashed its own way, which differ in one byte only. */
static const char *const names[] = { "a",
				     "b",
				     "aba",
				     "aca",
				     "abcde",
				     "abXde",
				     "sixteen bytes on",
				     "sixteen Bytes on",
				     "long names differ in the middle only",
				     "long names differ IN the middle only" };

struct model {
	struct {
		const char *name;
		bool timed;
	} frames[STEPS];
	unsigned int depth;
	bool disabled;
	GHashTable *calls; /* by path */
};

/* Of the timed frames, up to the one of @name if there is one. */
static char *path_to(const struct model *model, const char *name, bool *is_open)
{
	GString *path = g_string_new(NULL);

	*is_open = false;
	for (unsigned int i = 0; i < model->depth && !*is_open; i++) {
		*is_open = model->frames[i].timed && model->frames[i].name == name;
		if (model->frames[i].timed && !*is_open)
			region_append(path, model->frames[i].name);
	}
	region_append(path, name);
	return g_string_free(path, false);
}

static void model_start(struct model *model, const char *name)
{
	bool is_open;
	char *path = path_to(model, name, &is_open);
	size_t calls = GPOINTER_TO_SIZE(g_hash_table_lookup(model->calls, path));

	if (model->disabled)
		g_free(path);
	else
		g_hash_table_insert(model->calls, path, GSIZE_TO_POINTER(calls + 1));
	model->frames[model->depth].name = name;
	model->frames[model->depth++].timed = !is_open && !model->disabled;
}

static int model_stop(struct model *model, const char *name)
{
	for (unsigned int i = model->depth; i--;) {
		if (model->frames[i].name == name) {
			model->depth = i;
			return 0;
		}
	}
	return -1;
}

static int call(bool starts, const char *name, int way)
{
	if (way == 0)
		return (starts ? profctl_timer_start : profctl_timer_stop)(name);
	if (way == 1)
		return (starts ? profctl_timer_start_n : profctl_timer_stop_n)(name, strlen(name));
	return (starts ? profctl_timer_start_handle :
			 profctl_timer_stop_handle)(profctl_timer_handle(name));
}

static void *act_at_random(void *data)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(7);
	struct model *model = data;

	for (int step = 0; step < STEPS; step++) {
		const char *name = names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))];
		int action = g_rand_int_range(random, 0, 100), way = g_rand_int_range(random, 0, 3);

		if (action < 2) {
			model->disabled = !action && !model->disabled;
			(model->disabled ? profctl_timers_disable : profctl_timers_enable)();
		} else if (action < 52) {
			model_start(model, name);
			g_assert_cmpint(call(true, name, way), ==, 0);
		} else {
			name = action < 92 && model->depth ? model->frames[model->depth - 1].name :
							     name;
			g_assert_cmpint(call(false, name, way), ==, model_stop(model, name));
		}
	}
	return NULL;
}

static void any_calls_give_the_tree_of_the_model(void **state)
{
	g_autofree struct model *model = g_new0(struct model, 1);
	g_autoptr(GHashTable) calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(Profile) profile = NULL;
	const struct timer_tree *tree;

	model->calls = calls;
	in_thread(act_at_random, model);
	profile = take_snapshot();
	assert_int_equal(profile->timer_trees->len, 1);
	tree = timers_tree(profile, 0);
	assert_int_equal(tree->timers->len, g_hash_table_size(calls));
	assert_true(tree->timers->len > 1000);
	for (unsigned int i = 0; i < tree->timers->len; i++) {
		const struct timer *timer = timers_at(tree, i);
		GString *path = g_string_new(timer->parent ? paths->pdata[timer->parent - 1] : "");

		region_append(path, timer->name);
		assert_int_equal(timer->calls,
				 GPOINTER_TO_SIZE(g_hash_table_lookup(calls, path->str)));
		assert_in_range(timer->max, timer->min, timer->totals[MEASURE_WALL]);
		assert_false(timer->running);
		g_ptr_array_add(paths, g_string_free(path, false));
	}
}

static void *run_once(void *name)
{
	PROFCTL_TIMER_SCOPE(name);

	return NULL;
}

static void queries_add_up_places_and_threads(void **state)
{
	int64_t value;

	run_once("asked");
	profctl_timer_start("around");
	profctl_timer_start("asked");
	run_once("asked");
	g_usleep(2000);
	profctl_timer_stop("asked");
	assert_true(query("around", "wall", 0) >= 1990000);
	profctl_timer_stop("around");
	in_thread(run_once, "asked");

	assert_int_equal(query("asked", "calls", 0), 3);
	assert_int_equal(query("asked", "Calls", PROFCTL_TIMER_ALL_THREADS), 4);
	assert_int_equal(query("asked", "recursions", 0), 1);
	assert_true(query("asked", "max", 0) >= 1990000);
	assert_true(query("asked", "min", 0) < query("asked", "max", 0));
	assert_true(query("around", "self", 0) <= query("around", "wall", 0) - 1990000);
	assert_fails(profctl_timer_query("never", "calls", 0, &value), ENOENT);
	assert_fails(profctl_timer_query("asked", "cycles", 0, &value), ENODATA);
	assert_fails(profctl_timer_query("asked", "colour", 0, &value), EINVAL);
	assert_fails(profctl_timer_query("asked", "calls", 2, &value), EINVAL);
}

static void a_reset_reaches_every_thread(void **state)
{
	g_autoptr(Profile) profile = NULL;
	int64_t before, after, wall;

	in_thread(run_once, "ended");
	profctl_timer_start("running");
	run_once("inside");
	g_usleep(5000);
	profctl_timers_stamp(&before, NULL, NULL);
	profctl_timers_reset();
	profctl_timer_stop("running");
	profctl_timers_stamp(&after, NULL, NULL);

	wall = query("running", "wall", 0);
	assert_in_range(wall, 1, (after - before) * 101 / 100);
	assert_int_equal(query("ended", "calls", PROFCTL_TIMER_ALL_THREADS), 0);
	profile = take_snapshot();
	assert_int_equal(profile->timer_trees->len, 1);
	assert_int_equal(timers_tree(profile, 0)->timers->len, 1);
}

static void bad_arguments_are_refused(void **state)
{
	g_autofree char *long_name = g_strnfill(4097, 'x');

	assert_fails(profctl_timer_start(NULL), EINVAL);
	assert_fails(profctl_timer_stop(NULL), EINVAL);
	assert_fails(profctl_timer_start(""), EINVAL);
	assert_fails(profctl_timer_stop(""), EINVAL);
	assert_fails(profctl_timer_start_n(NULL, 3), EINVAL);
	assert_fails(profctl_timer_start_n("a\0b", 3), EINVAL);
	assert_fails(profctl_timer_start_handle(NULL), EINVAL);
	assert_fails(profctl_timer_stop_handle(NULL), EINVAL);
	assert_fails(profctl_timer_start(long_name), EINVAL);
	assert_fails(profctl_timer_stop("idle"), ENOENT);
	assert_fails(profctl_timers_set_option("colour", 1), EINVAL);
	assert_fails(profctl_timers_set_option("cpu", 1), EBUSY);
	assert_int_equal(profctl_timers_set_option("wall", 1), 0);

	errno = EDOM;
	run_once(long_name + 1);
	assert_int_equal(errno, EDOM);
	assert_int_equal(query(long_name + 1, "calls", 0), 1);
}

static void missing_stops_meet_limits(void **state)
{
	g_autoptr(Profile) profile = NULL;
	int started = 0;

	for (int i = 0; i < 1100; i++) {
		g_autofree char *name = g_strdup_printf("level %d", i);

		started += !profctl_timer_start(name);
	}
	assert_int_equal(started, 1000);
	assert_int_equal(errno, E2BIG);
	assert_int_equal(profctl_timer_stop("level 1099"), 0);
	assert_int_equal(profctl_timer_stop("level 0"), 0);
	profile = take_snapshot();
	assert_int_equal(timers_at(timers_tree(profile, 0), 999)->depth, 999);

	profctl_timer_start("around");
	for (started = 0; !profctl_timer_start(names[started % 2]);)
		started++;
	assert_int_equal(errno, E2BIG);
	assert_in_range(started, 1000000, 1100000);
	assert_int_equal(profctl_timer_stop("around"), 0);
}

static volatile sig_atomic_t signals;

static void time_a_signal(int number)
{
	int cause = errno;

	run_once("handler");
	signals++;
	errno = cause;
}

static void a_signal_handler_cannot_break_the_tree(void **state)
{
	struct itimerval often = { { 0, 100 }, { 0, 100 } };
	int64_t rounds = 0;

	run_once("handler");
	profctl_timer_start("loop");
	run_once("handler");
	profctl_timer_stop("loop");
	signal(SIGALRM, time_a_signal);
	setitimer(ITIMER_REAL, &often, NULL);
	for (; signals < 500; rounds++) {
		assert_int_equal(profctl_timer_start("loop"), 0);
		assert_int_equal(profctl_timer_stop("loop"), 0);
	}
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
	assert_int_equal(query("loop", "calls", 0), rounds + 1);
	assert_int_equal(query("loop", "recursions", 0), 0);
	assert_in_range(query("handler", "calls", 0), 3, signals + 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(any_calls_give_the_tree_of_the_model, reset),
		cmocka_unit_test_setup(queries_add_up_places_and_threads, reset),
		cmocka_unit_test_setup(a_reset_reaches_every_thread, reset),
		cmocka_unit_test_setup(bad_arguments_are_refused, reset),
		cmocka_unit_test_setup(missing_stops_meet_limits, reset),
		cmocka_unit_test_setup(a_signal_handler_cannot_break_the_tree, reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
