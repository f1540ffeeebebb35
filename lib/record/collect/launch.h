/* SPDX-License-Identifier: MIT */
/* What record does for the collectors before its command starts. */
#ifndef COLLECT_LAUNCH_H
#define COLLECT_LAUNCH_H

#include "collect/collector.h"
#include "collect/folder.h"

struct launch {
	char **environment;
	/* Where journals appear, or NULL. */
	struct journal_folder *folder;
	/* From launch_enable(); NULL unless a collector gave one. */
	const char *option;
	const char *value;
	const char *view;
	/* The first that works only in a command, and the way in of one that does not need that. */
	const char *option_for_commands;
	const struct visitor *visitor;
	/* The process that @visitor goes to, or 0. */
	pid_t visited;
	GArray *value_types;
	/* For LD_PRELOAD; empty if there are none. */
	GString *libraries;
};

/* The options of all collectors. They last as long as the process. */
const GOptionEntry *launch_options(void);

/* Has each collector check its options. Stacks of events are cut at @depth frames. */
struct launch *launch_new(uint32_t depth, bool by_thread, GError **error);

/* Creates the folder and completes the environment. */
bool launch_listen(struct launch *launch, GError **error);

/* Removes the folder. NULL is fine. */
void launch_free(struct launch *launch);

typedef struct launch Launch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

#endif
