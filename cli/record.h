/* SPDX-License-Identifier: MIT */
/* One recording, from its session's creation to its profile. */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

#include "capture/command.h"
#include "engine/engine.h"
#include "usage/usage.h"

enum ticks_need {
	TICKS_NEEDED,
	TICKS_IF_POSSIBLE,
	TICKS_NONE,
};

struct recording {
	enum ticks_need ticks;
	struct engine *engine;
	/* NULL if there is none. */
	struct command *command;
	/* While it is under way. */
	struct usage *usage;
	/* The command's, or NULL for that of this process. */
	char **environment;
	/* The session's target is the command, and not the system or another process. */
	bool targets_command;
	/* The target if that is one process alone, or 0. Set by record_profile(). */
	pid_t pid;
	/* How long the session is to be on, or 0 for no limit. */
	uint64_t duration_ns;
	/*
	 * If not 0, @end_interval is called each time the session has been on this much longer. When
	 * it discards ticks, it adds their duration to @discarded_ns.
	 */
	uint64_t interval_ns;
	bool (*end_interval)(struct recording *recording, GError **error);
	uint64_t discarded_ns;
	/* The session's name, or NULL to have one chosen. */
	const char *name;
	bool paused;
	int signal_fd;
	/* The last signal that asked for the end, or 0. */
	int signal;
	/* The command's own, for the functions that it hands over. */
	void *data;
};

/* It reports its own failures, since a command may still have to be waited for. */
typedef bool (*record_action)(struct recording *recording);

/*
 * Connects, catches signals and holds the command @argv, which may be NULL. Then calls @action and
 * waits for the command. Returns the exit status.
 */
int record_run(struct recording *recording, char **argv, record_action action);

/* The one that the options and @recording->ticks call for. */
struct engine *record_open_engine(const struct recording *recording, GError **error);

/* The value of an option such as --for, which cannot be 0. A NULL @text leaves @ns alone. */
bool record_parse_duration(const char *option, const char *text, uint64_t *ns, GError **error);

/* Finds a place that cannot be written before there is a profile to lose. */
bool record_probe_output(const char *path, GError **error);

/*
 * Creates the session, releases the command and records to the end. The session is then freed, so
 * that its engine can serve again. @settings get its name and its target.
 */
struct profile *record_profile(struct recording *recording, struct profctl_options *settings,
			       GError **error);

/* Sets the ticks so far aside, until they are released, and returns their profile. */
struct profile *record_snapshot(struct recording *recording, const struct profctl_options *settings,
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
