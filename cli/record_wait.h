/* SPDX-License-Identifier: MIT */
/* When a recording ends, and what signals do meanwhile. */
#ifndef CLI_RECORD_WAIT_H
#define CLI_RECORD_WAIT_H

#include "capture/command.h"
#include "capture/session.h"

struct recording {
	struct session *session;
	/* NULL if there is none. */
	struct command *command;
	/* The session's target is the command, and not the system or another process. */
	bool targets_command;
	/* The process of --pid, or 0. */
	pid_t pid;
	/* How long the session is to be on, or 0 for no limit. */
	uint64_t duration_ns;
	int signal_fd;
};

/*
 * From here on, signals that would end the process end the recording instead, and none can cost
 * the profile. Returns the descriptor for @signal_fd or -1, and the mask that was in @previous.
 */
int record_catch_signals(sigset_t *previous, GError **error);

/* Returns when there is nothing more to record. */
bool record_wait(struct recording *recording, GError **error);

/* For a command that has outlived the recording. */
void record_wait_for_command(struct recording *recording);

#endif
