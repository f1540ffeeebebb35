// SPDX-License-Identifier: MIT
#include <pty.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/progress.h"
#include "lib/unit.h"

#define PAST_THE_DELAY_US 600000

/* Does slow work with standard error on @writer, and returns all that @reader then gets. */
static char *watch_slow_work(int reader, int writer)
{
	GString *seen = g_string_new(NULL);
	int saved = dup(STDERR_FILENO);
	char byte;

	setenv("TERM", "xterm", 1);
	dup2(writer, STDERR_FILENO);
	progress_update("early");
	g_usleep(PAST_THE_DELAY_US);
	progress_update("late %s", "\033[2J");
	progress_clear();
	dup2(saved, STDERR_FILENO);
	close(saved);
	close(writer);

	while (read(reader, &byte, 1) == 1)
		g_string_append_c(seen, byte);
	close(reader);
	return g_string_free(seen, FALSE);
}

static void terminal_shows_slow_work_as_text(void **state)
{
	g_autofree char *seen = NULL;
	int master, slave;

	assert_int_equal(openpty(&master, &slave, NULL, NULL, NULL), 0);
	seen = watch_slow_work(master, slave);
	assert_null(strstr(seen, "early"));
	assert_contains(seen, "late ?[2J");
	assert_true(g_str_has_suffix(seen, "\r\033[K"));
}

static void pipe_gets_nothing(void **state)
{
	g_autofree char *seen = NULL;
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	seen = watch_slow_work(ends[0], ends[1]);
	assert_string_equal(seen, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(terminal_shows_slow_work_as_text),
		cmocka_unit_test(pipe_gets_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
