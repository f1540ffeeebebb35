/* SPDX-License-Identifier: MIT */
/*
 * The stats of a recording, whatever its engine. Processes that live are read from /proc at both
 * ends. The others are known by the kernel's word as they exit, or because profctl waited for them.
 */
#ifndef USAGE_USAGE_H
#define USAGE_USAGE_H

#include "capture/command.h"
#include "libprofctl/options.h"

/* @options must outlive the result. It may start a thread. */
struct usage *usage_start(const struct profctl_options *options);

/* NULL is fine. */
void usage_free(struct usage *usage);

/* Takes the readings that end a span, before naming a profile makes that longer. */
void usage_read(struct usage *usage);

/* Adds that span's stats. @command is NULL unless it is the target. */
void usage_describe(struct usage *usage, const struct command *command, struct profile *profile);

/* The next span starts where that ended. */
void usage_go_on(struct usage *usage);

#endif
