// SPDX-License-Identifier: MIT
/* When a recording ends, and what signals do meanwhile. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/progress.h"
#include "cli.h"
#include "record.h"

/* How long an interrupted command gets to finish within the recording. */
#define GRACE_US 2000000
/* How long children may outlast the target before the user is told why the recording goes on. */
#define LINGER_US 1000000
#define REFRESH_MS 250
/* A paused session that is almost at its limit is not asked more often than this. */
#define PAUSED_MIN_WAIT_MS 10

enum {
	SIGNALS,
	SESSION,
	TARGET,
	NR_WATCHES
};

struct waiter {
	struct recording *recording;
	struct pollfd watches[NR_WATCHES];
	struct profctl_status status;
	/* For how long the session has been on in all, and will have been when this interval ends. */
	uint64_t on_ns;
	uint64_t interval_end_ns;
	/* Times of g_get_monotonic_time(), or 0 until then. */
	gint64 interrupted_at;
	gint64 target_exited_at;
	bool told_of_children;
};

int record_catch_signals(sigset_t *previous, GError **error)
{
	struct sigaction hangup;
	sigset_t caught, broken_pipe;
	int fd;

	sigemptyset(&caught);
	sigaddset(&caught, SIGCHLD);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGQUIT);
	sigaddset(&caught, SIGTERM);
	/* Under nohup SIGHUP is ignored on entry, and must stay so. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&caught, SIGHUP);
	sigprocmask(SIG_BLOCK, &caught, previous);
	/* Whoever reads the messages may be gone, as tee is after Ctrl-C. */
	sigemptyset(&broken_pipe);
	sigaddset(&broken_pipe, SIGPIPE);
	sigprocmask(SIG_BLOCK, &broken_pipe, NULL);

	fd = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd < 0)
		error_fail(error, "cannot catch signals: %s", g_strerror(errno));
	return fd;
}

/* Returns whether any of them asked for the end. */
static bool handle_signals(struct recording *recording)
{
	struct command *command = recording->command;
	struct signalfd_siginfo info;
	bool interrupted = false;

	while (read(recording->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		/* What the terminal's keys send has reached the command too. */
		bool is_typed = info.ssi_code == SI_KERNEL && info.ssi_signo != SIGHUP;

		if (info.ssi_signo == SIGCHLD)
			continue;
		interrupted = true;
		recording->signal = (int)info.ssi_signo;
		if (command && !command->exited && !is_typed)
			kill(command->pid, (int)info.ssi_signo);
	}
	if (command)
		command_reap(command);
	return interrupted;
}

static bool has_lasted(gint64 since, gint64 microseconds)
{
	return since && g_get_monotonic_time() - since >= microseconds;
}

static bool is_over(const struct waiter *waiter)
{
	const struct recording *recording = waiter->recording;
	const struct command *command = recording->command;
	bool scope_is_empty = waiter->status.state & PROFCTL_STATE_TARGET_EXITED;

	if (recording->duration_ns && waiter->on_ns >= recording->duration_ns)
		return true;
	if (!command)
		return waiter->interrupted_at || scope_is_empty;
	if (!command->exited)
		return has_lasted(waiter->interrupted_at, GRACE_US);
	/* wait() knows sooner than the module, but also counts children that record inherited. */
	return !recording->targets_command || waiter->interrupted_at || command->family_exited ||
	       scope_is_empty;
}

static void keep_user_informed(struct waiter *waiter)
{
	const struct profctl_status *status = &waiter->status;
	const struct command *command = waiter->recording->command;

	if (!waiter->target_exited_at &&
	    (command ? command->exited : waiter->watches[TARGET].revents))
		waiter->target_exited_at = g_get_monotonic_time();
	if (!waiter->told_of_children && has_lasted(waiter->target_exited_at, LINGER_US)) {
		cli_message(
			"process %u has exited; following its children until they end, or Ctrl-C",
			status->pid);
		waiter->told_of_children = true;
	}
	/* A progress line would get mixed up with the output of a command that still runs. */
	if (!command || command->exited)
		progress_update("%s: %.1f s, %llu ticks; Ctrl-C ends it",
				status->state & PROFCTL_STATE_ON ? "Recording" : "Paused",
				(double)status->on_ns / 1e9, status->ledger.taken);
}

static int timeout_ms(const struct waiter *waiter)
{
	const struct recording *recording = waiter->recording;
	bool is_waiting_on_clock = waiter->interrupted_at ||
				   (waiter->target_exited_at && !waiter->told_of_children);
	bool shows_progress = (!recording->command || recording->command->exited) &&
			      isatty(STDERR_FILENO);
	uint64_t wait = is_waiting_on_clock || shows_progress ? REFRESH_MS : INT_MAX;
	uint64_t next_ns = MIN(recording->duration_ns ?: UINT64_MAX, waiter->interval_end_ns);

	if (next_ns != UINT64_MAX) {
		uint64_t left = (next_ns - waiter->on_ns - 1) / 1000000 + 1;

		if (!(waiter->status.state & PROFCTL_STATE_ON))
			left = MAX(left, PAUSED_MIN_WAIT_MS);
		wait = MIN(wait, left);
	}
	return (int)wait;
}

/* Intervals keep to a grid, so the time that it takes to end one does not add up. */
static bool end_interval(struct waiter *waiter, GError **error)
{
	struct recording *recording = waiter->recording;

	waiter->interval_end_ns = (waiter->on_ns / recording->interval_ns + 1) *
				  recording->interval_ns;
	return recording->end_interval(recording, error);
}

static bool wait_until_over(struct waiter *waiter, GError **error)
{
	struct engine *engine = waiter->recording->engine;

	for (;;) {
		if (handle_signals(waiter->recording) && !waiter->interrupted_at)
			waiter->interrupted_at = g_get_monotonic_time();
		if (!engine->ops->status(engine, &waiter->status, error))
			return false;
		waiter->on_ns = waiter->recording->discarded_ns + waiter->status.on_ns;
		if (is_over(waiter))
			return true;
		if (waiter->on_ns >= waiter->interval_end_ns) {
			if (!end_interval(waiter, error))
				return false;
			continue;
		}
		keep_user_informed(waiter);

		/*
		 * Once the target has exited, these two descriptors stay ready, and poll() would
		 * spin.
		 */
		if (waiter->status.state & PROFCTL_STATE_TARGET_EXITED)
			waiter->watches[SESSION].events = 0;
		if (waiter->target_exited_at)
			waiter->watches[TARGET].fd = -1;
		if (poll(waiter->watches, NR_WATCHES, timeout_ms(waiter)) < 0 && errno != EINTR)
			return error_fail(error, "cannot wait: %s", g_strerror(errno));
	}
}

bool record_wait(struct recording *recording, GError **error)
{
	int pidfd = recording->command ? -1 : (int)syscall(SYS_pidfd_open, recording->pid, 0);
	struct waiter waiter = {
		.recording = recording,
		.interval_end_ns = recording->interval_ns ?: UINT64_MAX,
		.watches = {
			[SIGNALS] = { .fd = recording->signal_fd, .events = POLLIN },
			[SESSION] = recording->engine->target_exited,
			[TARGET] = { .fd = pidfd, .events = POLLIN },
		},
	};
	bool ended = wait_until_over(&waiter, error);

	progress_clear();
	if (pidfd >= 0)
		close(pidfd);
	return ended;
}

void record_wait_for_command(struct recording *recording)
{
	struct pollfd signals = { .fd = recording->signal_fd, .events = POLLIN };

	handle_signals(recording);
	if (!recording->command->exited)
		cli_message("the recording has ended; waiting for %s (process %d) to exit",
			    recording->command->argv[0], recording->command->pid);
	while (!recording->command->exited) {
		poll(&signals, 1, -1);
		handle_signals(recording);
	}
}
