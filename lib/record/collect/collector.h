/* SPDX-License-Identifier: MIT */
/* A collector as record sees it. To add one, give it a line in collectors.def. */
#ifndef COLLECT_COLLECTOR_H
#define COLLECT_COLLECTOR_H

#include "collect/object.h"
#include "collect/reader.h"

/* How the command is about to be started. */
struct launch;

/* All members but @read may be NULL. */
struct collector {
	/* More options of record, ended by G_OPTION_ENTRY_NULL. They set the collector's statics. */
	const GOptionEntry *options;
	/* Checks those options and, if they ask for the collector, calls launch_enable(). */
	bool (*prepare)(struct launch *launch, GError **error);
	/*
	 * Adds what it finds in one journal to @profile, which has its ticks and all names by now.
	 * It is called for every journal, oldest first, whether or not the collector was asked for.
	 */
	void (*read)(struct journal_reader *journal, struct profile *profile);
	/* After the last journal. A failure is reported, and the profile is saved all the same. */
	bool (*finish)(struct profile *profile, GError **error);

	/* Whether the user asked for the collector, without which the rest do not count. */
	bool (*is_wanted)(void);
	/* What the collector cannot see of @object, or NULL. It comes before read(). */
	const struct loss *(*examine)(const struct object *object);
	/* A hint at what to do about a program that the collector did not get into. */
	const char *alternative;
	/* Why @program may have ended before the collector got into it, or NULL. */
	const struct loss *(*blame)(const char *program);
};

#define COLLECTOR(name) extern const struct collector name##_collector;
#include "collect/collectors.def"
#undef COLLECTOR

/*
 * Says that the user asked for events with @option, such as "--heap": record then needs a command,
 * and goes on without ticks if it can get none. Unless NULL, @value is what reports show by
 * default, and @view is what record ends with; the first collector to name either has its way.
 */
void launch_enable(struct launch *launch, const char *option, const char *value, const char *view);

/* How a collector gets into a process that runs already, and out again. */
struct visitor {
	bool (*begin)(pid_t pid, GError **error);
	/* Returns the process's journal, or NULL with a note in @profile. */
	struct journal_reader *(*end)(struct profile *profile);
};

/* As launch_enable(), but --pid will do in place of a command. One collector at most can. */
void launch_enable_visits(struct launch *launch, const char *option, const char *value,
			  const char *view, const struct visitor *visitor);

/* Gives the profile these values even if no event has one, so that runs can be compared. */
void launch_expect(struct launch *launch, const struct value_type *types, size_t count);

/* The path of libprofctl-NAME.so, built or installed, for g_free(). */
char *launch_locate(const char *name, GError **error);

/* The same, and preloads the shared part. */
char *launch_find_library(struct launch *launch, const char *name, GError **error);

/* Finds that library and preloads it. */
bool launch_preload(struct launch *launch, const char *name, GError **error);

/* The command's environment. */
const char *launch_getenv(const struct launch *launch, const char *variable);
void launch_setenv(struct launch *launch, const char *variable, const char *value);

#endif
