// SPDX-License-Identifier: MIT
#include "top/signals.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "top/top.h"

#define BACKGROUND_RETRY_US 100000

static sigset_t caught_signals(void)
{
	static const int numbers[] = { SIGHUP,	SIGINT,	 SIGQUIT, SIGTERM, SIGUSR1,
				       SIGUSR2, SIGALRM, SIGTSTP, SIGCONT, SIGWINCH };
	sigset_t caught;

	sigemptyset(&caught);
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
		struct sigaction action;

		/* What was ignored on entry, as SIGHUP is under nohup, must stay so. */
		if (!sigaction(numbers[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&caught, numbers[i]);
	}
	return caught;
}

void top_block_signals(void)
{
	sigset_t caught = caught_signals();

	sigprocmask(SIG_BLOCK, &caught, NULL);
}

int signals_open(GError **error)
{
	sigset_t caught = caught_signals();
	int fd = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);

	if (fd < 0)
		error_fail(error, "cannot catch signals: %s", g_strerror(errno));
	else
		top_block_signals();
	return fd;
}

unsigned int signals_read(int fd)
{
	struct signalfd_siginfo info;
	unsigned int asked = 0;

	while (read(fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGTSTP)
			asked |= SIGNALS_SUSPEND;
		else if (info.ssi_signo == SIGWINCH || info.ssi_signo == SIGCONT)
			asked |= SIGNALS_REDRAW;
		else
			asked |= SIGNALS_END;
	}
	return asked;
}

/* Unlike SIGSTOP, this does nothing where no shell is left to continue the process. */
void signals_suspend(void)
{
	sigset_t stop, before;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	raise(SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &stop, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

/*
 * The kernel would stop a background job that sets up the terminal by itself. But it would retry
 * that call after each SIGCONT, and so the shell's "kill %1" would never be seen.
 */
bool signals_await_foreground(int fd)
{
	for (bool was_stopped = false;; was_stopped = true) {
		pid_t foreground = tcgetpgrp(STDIN_FILENO);

		if (signals_read(fd) & SIGNALS_END)
			return false;
		if (foreground < 0 || foreground == getpgrp())
			return true;
		/* SIGTTOU may be ignored. */
		if (was_stopped)
			g_usleep(BACKGROUND_RETRY_US);
		raise(SIGTTOU);
	}
}
