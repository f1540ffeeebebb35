// SPDX-License-Identifier: MIT
/*
 * Steps through programs from their first instruction to their last, and holds both walkers to the
 * true stack. Given a command, it does so for that one.
 *
 * needs: workloads
 * timeout: 300
 */
#include "lib/stepper.h"
#include "lib/unit.h"

#define WORKLOADS "build/tests/workloads/"

struct program {
	const char *command;
	unsigned int flags;
	unsigned int least_checked;
	/* OpenSSL's name for the features of the CPU that it is to do without, or NULL. */
	const char *openssl_without;
};

static struct stepper_result step_through(const struct program *program)
{
	g_auto(GStrv) argv = g_strsplit(program->command, " ", -1);
	struct stepper_result result;

	g_unsetenv("OPENSSL_ia32cap");
	if (program->openssl_without)
		g_setenv("OPENSSL_ia32cap", program->openssl_without, TRUE);
	result = stepper_run((const char *const *)argv, program->flags);
	assert_int_equal(result.status, 0);
	assert_in_range(result.checked, program->least_checked, UINT_MAX);
	for (enum walker walker = 0; walker < NR_WALKERS; walker++) {
		assert_int_equal(result.wrong[walker], 0);
		assert_in_range(result.broken[walker], 0, result.checked / 100);
	}
	return result;
}

static void test_real_code(void **state)
{
	step_through(*state);
}

static void test_frames(void **state)
{
	struct stepper_result result = step_through(*state);

	assert_int_equal(result.threads, 2);
	assert_int_equal(result.handlers, 2);
	assert_int_equal(result.broken[WALKER_OF_TICKS], 0);
	assert_int_equal(result.broken[WALKER_OF_HEAP], 0);
}

#define TEST(name, function, ...)                             \
	{                                                     \
		name, function, NULL, NULL, &(struct program) \
		{                                             \
			__VA_ARGS__                           \
		}                                             \
	}

#define FRAMES(name, flags) TEST(name, test_frames, WORKLOADS name " 0 all", flags, 3000, NULL)
#define TOUR(name) TEST(name, test_real_code, WORKLOADS name, STEPPER_SKIP_REPEATS, 10000, NULL)
#define ASSEMBLY(name, scenes, least, without)                     \
	TEST(name, test_real_code, WORKLOADS "assembly 0 " scenes, \
	     STEPPER_FROM_PROGRAM | STEPPER_SKIP_REPEATS, least, without)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		FRAMES("frames", STEPPER_FROM_PROGRAM),
		FRAMES("frames-lld", STEPPER_FROM_PROGRAM),
		FRAMES("frames-ibt", STEPPER_FROM_PROGRAM),
		FRAMES("frames-lld-ibt", STEPPER_FROM_PROGRAM),
		FRAMES("frames-static", 0),
		FRAMES("frames-no-fde", STEPPER_FROM_PROGRAM),
		FRAMES("frames-debug-frame", STEPPER_FROM_PROGRAM),
		FRAMES("frames-no-sections", STEPPER_FROM_PROGRAM),
		TEST("frames-musl", test_real_code, WORKLOADS "frames-musl 0 all", 0, 3000, NULL),
		TOUR("libc-tour"),
		TOUR("libc-tour-musl"),
		TOUR("libc-tour-musl-static"),
		ASSEMBLY("OpenSSL", "openssl", 20000, NULL),
		ASSEMBLY("OpenSSL without SHA, ADX and AVX-512", "openssl", 20000, ":~0xf0290000"),
		ASSEMBLY("GMP", "gmp", 10000, NULL),
		ASSEMBLY("x264", "x264", 20000, NULL),
	};

	if (argc > 1) {
		struct stepper_result result = stepper_run(
			(const char *const *)argv + 1, STEPPER_FROM_PROGRAM | STEPPER_SKIP_REPEATS);

		return result.wrong[WALKER_OF_TICKS] || result.wrong[WALKER_OF_HEAP];
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
