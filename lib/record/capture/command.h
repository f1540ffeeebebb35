/* SPDX-License-Identifier: MIT */
/*
 * The command that is being recorded. It is forked early and held just before its exec, so that a
 * session can take it as its target and count it from its first instruction.
 */
#ifndef CAPTURE_COMMAND_H
#define CAPTURE_COMMAND_H

#include <signal.h>

#include "usage/reading.h"

struct command {
	char **argv;
	pid_t pid;
	/* A socket to the child while it is held, else -1. */
	int gate;
	bool started;
	bool exited;
	/* As a shell gives it: 128 and the number of a fatal signal, 126 or 127 if exec failed. */
	int exit_status;
	/* The command has exited, and so has every process that it left behind. */
	bool family_exited;
	/* Of those that have exited: in all since the release, and a struct reading for our own children. */
	struct stats stats;
	GArray *reaped;
	uint64_t released_ns;
};

/*
 * The command will run with @mask and, unless that is NULL, @environment. @argv must outlive it.
 * Call it with one thread only.
 */
struct command *command_hold(char **argv, char **environment, const sigset_t *mask, GError **error);

/* Returns once it has exec'd. @session, unless NULL, is passed on as $PROFCTL_SESSION. */
bool command_release(struct command *command, const char *session, GError **error);

/* Takes note of the children that have exited, without waiting. */
void command_reap(struct command *command);

/* A command that is still held never runs; one that runs is left running. NULL is fine. */
void command_free(struct command *command);

typedef struct command Command;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Command, command_free)

#endif
