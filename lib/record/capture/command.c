// SPDX-License-Identifier: MIT
#include "capture/command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "libprofctl/device.h"
#include "usage/exits.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

static int exit_status_of_exec(int cause)
{
	return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/*
 * The child waits on the socket @gate for the session's name, which is its signal to exec. If exec
 * fails, it sends the errno back.
 */
static G_NORETURN void run_child(char **argv, const sigset_t *mask, int gate)
{
	char session[PROFCTL_NAME_SIZE];
	int cause;

	sigprocmask(SIG_SETMASK, mask, NULL);
	if (TEMP_FAILURE_RETRY(recv(gate, session, sizeof(session), 0)) <= 0)
		_exit(EXIT_FAILURE);
	if (*session)
		setenv(PROFCTL_SESSION_VARIABLE, session, true);
	execvp(argv[0], argv);
	cause = errno;
	send(gate, &cause, sizeof(cause), MSG_NOSIGNAL);
	_exit(exit_status_of_exec(cause));
}

static struct command *fail_to_start(const char *name, int cause, GError **error)
{
	error_fail(error, "cannot start %s: %s", name, g_strerror(cause));
	return NULL;
}

struct command *command_hold(char **argv, char **environment, const sigset_t *mask, GError **error)
{
	struct command *command;
	int gate[2], cause;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, gate))
		return fail_to_start(argv[0], errno, error);
	/* Orphans become our children, so wait() tells at once when the last one is gone. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	pid = fork();
	if (!pid) {
		close(gate[0]);
		environ = environment ?: environ;
		run_child(argv, mask, gate[1]);
	}
	cause = errno;
	close(gate[1]);
	if (pid < 0) {
		close(gate[0]);
		return fail_to_start(argv[0], cause, error);
	}
	/* SIGCHLD may have been ignored on entry, and then wait() would give no exit status. */
	signal(SIGCHLD, SIG_DFL);

	command = g_new(struct command, 1);
	*command = (struct command){ .argv = argv,
				     .pid = pid,
				     .gate = gate[0],
				     .stats = { .known = ALL_STATS, .is_whole_run = true },
				     .reaped = g_array_new(FALSE, FALSE, sizeof(struct reading)) };
	return command;
}

bool command_release(struct command *command, const char *session, GError **error)
{
	const char *name = session ?: "";
	int cause = 0;

	command->released_ns = clock_ns(CLOCK_BOOTTIME);
	send(command->gate, name, strlen(name) + 1, MSG_NOSIGNAL);
	TEMP_FAILURE_RETRY(recv(command->gate, &cause, sizeof(cause), 0));
	close(command->gate);
	command->gate = -1;
	command->started = !cause;
	if (command->started)
		return true;
	command->exit_status = exit_status_of_exec(cause);
	return error_fail(error, "cannot run %s: %s; check its name, its mode and PATH",
			  command->argv[0], g_strerror(cause));
}

static void reap(struct command *command, pid_t pid)
{
	struct reading reading;
	struct stats family;
	int status;

	if (reading_reap(pid, &status, &reading, &family) != pid)
		return;
	stats_sum(&command->stats, &family);
	command->stats.values[STAT_WALL_NS] = reading.end_ns - command->released_ns;
	if (reading.pid && command->reaped->len < EXITS_MAX)
		g_array_append_val(command->reaped, reading);
	if (pid != command->pid || command->exited)
		return;
	command->exited = true;
	command->exit_status = WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) :
						     WEXITSTATUS(status);
}

void command_reap(struct command *command)
{
	siginfo_t child;
	int result;

	do {
		result = waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT);
		if (!result && child.si_pid)
			reap(command, child.si_pid);
	} while (!result && child.si_pid);
	command->family_exited = result && errno == ECHILD;
}

void command_free(struct command *command)
{
	if (!command)
		return;
	if (command->gate >= 0) {
		close(command->gate);
		waitpid(command->pid, NULL, 0);
	}
	g_array_unref(command->reaped);
	g_free(command);
}
