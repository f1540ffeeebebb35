/* SPDX-License-Identifier: MIT */
/* One recording, from its session's creation to its profile. */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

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
	/* The session's name, or NULL to have one chosen. */
	const char *name;
	bool paused;
	int signal_fd;
	/* The last signal that asked for the end, or 0. */
	int signal;
};

/* Finds a place that cannot be written before there is a profile to lose. */
bool record_probe_output(const char *path, GError **error);

/*
 * Creates the session, releases the command and records to the end. The session is then freed, so
 * that its connection can serve again. @settings get its name and its target.
 */
struct profile *record_profile(struct recording *recording, struct profctl_options *settings,
			       GError **error);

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
