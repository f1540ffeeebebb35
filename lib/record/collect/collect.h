/* SPDX-License-Identifier: MIT */
/* From the journals of a recording to its profile. */
#ifndef COLLECT_COLLECT_H
#define COLLECT_COLLECT_H

#include "collect/launch.h"

/* Ends with NULL. */
extern const struct collector *const collectors[];

/* What record knows of its command without a journal. */
struct outcome {
	const char *program;
	uint32_t pid;
	/* It called exit; it was not killed, and is not still running. */
	bool exited;
	/* It was given libraries, so it should have written a journal. */
	bool preloaded;
};

/* Copies of the journals in @folder, oldest first. Those that cannot be read leave a note. */
GPtrArray *collect_load(const char *folder, struct profile *profile);

/* The copy of one journal, from the start of @fd. NULL with errno; ENODATA if it has no header. */
struct journal_reader *collect_load_file(int fd);
void collect_free_journal(void *data);

/*
 * Runs every collector on @journals. After a failure @profile is still whole. If it has no ticks,
 * it may start with no values, and has one at least afterwards.
 */
bool collect_read(GPtrArray *journals, const struct outcome *outcome, struct profile *profile,
		  GError **error);

#endif
