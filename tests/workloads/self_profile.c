// SPDX-License-Identifier: MIT
/* Uses libprofctl as a program would. Exits with 0 if the library kept its promises. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <profctl.h>

#include "workloads/spin.h"

#define EXPECT(condition) expect(condition, #condition, __LINE__)

DEFINE_SPIN(spin_before)
DEFINE_SPIN(spin_during)
DEFINE_SPIN(spin_after)

static volatile sig_atomic_t child_signals;

static void expect(int holds, const char *condition, int line)
{
	if (!holds)
		err(1, "line %d: %s", line, condition);
}

static void count_child_signal(int number)
{
	child_signals++;
}

static struct profctl_session *init_with(unsigned int flags, const char *name)
{
	struct profctl_options *options = profctl_options_new();
	struct profctl_session *session;

	EXPECT(!profctl_options_set_flags(options, flags));
	EXPECT(!name || !profctl_options_set_name(options, name));
	session = profctl_session_init(options);
	profctl_options_free(options);
	return session;
}

static void run_phases(struct profctl_session *session)
{
	EXPECT(session != NULL);
	spin_before(100);
	EXPECT(profctl_session_on(session) == 0);
	EXPECT(profctl_session_on(session) == 1);
	spin_during(300);
	EXPECT(profctl_session_off(session) == 1);
	EXPECT(profctl_session_off(session) == 0);
	spin_after(100);
}

/* The dumps are taken while on, so the helper would show in the second if it were counted. */
static void dump_twice(const char *first, const char *second)
{
	struct profctl_session *session;

	signal(SIGCHLD, count_child_signal);
	session = init_with(PROFCTL_OPTION_STACKS, NULL);
	run_phases(session);
	EXPECT(profctl_session_dump(session, "/dev/full", PROFCTL_SESSION_DUMP_CLEAR) == -1);
	EXPECT(errno == EIO);
	EXPECT(profctl_session_on(session) == 0);
	EXPECT(!profctl_session_dump(session, first, PROFCTL_SESSION_DUMP_CLEAR));
	EXPECT(!child_signals);
	signal(SIGCHLD, SIG_IGN);
	EXPECT(!profctl_session_dump(session, second, 0));
	EXPECT(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
	/* No free: the session and its loader must end with the program. */
}

static void use_named_session(void)
{
	struct profctl_session *session = init_with(0, "kept");
	struct profctl_session *other;

	EXPECT(session != NULL);
	EXPECT(!init_with(0, "kept") && errno == EEXIST);
	profctl_session_close(session);
	session = profctl_session_open("kept");
	other = profctl_session_open("kept");
	EXPECT(session && other);

	if (!fork()) {
		profctl_session_free(session);
		_exit(0);
	}
	wait(NULL);
	EXPECT(profctl_session_on(session) == 0);
	EXPECT(profctl_session_off(other) == 1);
	EXPECT(!profctl_session_clear(session));

	setenv("PATH", "/nonexistent", 1);
	EXPECT(profctl_session_dump(session, NULL, 0) == -1 && errno == ENOPKG);

	profctl_session_free(session);
	EXPECT(profctl_session_on(other) == -1 && errno == ENOENT);
	EXPECT(profctl_session_dump(other, NULL, 0) == -1 && errno == ENOENT);
	profctl_session_close(other);
	EXPECT(!profctl_session_open("kept") && errno == ENOENT);
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "dump")) {
		dump_twice(argv[2], argv[3]);
	} else if (argc == 2 && !strcmp(argv[1], "named")) {
		use_named_session();
	} else {
		struct profctl_session *session = profctl_session_init(NULL);

		run_phases(session);
		profctl_session_free(session);
	}
	return 0;
}
