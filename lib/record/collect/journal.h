/* SPDX-License-Identifier: MIT */
/* The inside of a journal's reader, for the files that load, name and check journals. */
#ifndef COLLECT_JOURNAL_H
#define COLLECT_JOURNAL_H

#include "collect/collect.h"

struct journal_reader {
	/* The header, and then whole records up to @size. */
	char *bytes;
	uint32_t size;
	/* A bit for each JOURNAL_ALIGNMENT bytes, set where a record starts. */
	uint8_t *starts;
	uint32_t owner;
	uint64_t loaded_ns;
	bool is_damaged;
	/* Those of a tick of its process, or NULL. */
	const struct label_set *tick_labels;

	/* While collectors run: the profile, the sum of each of its values, and what it lacks. */
	struct profile *profile;
	int64_t *totals;
	struct losses *losses;
	/* By reference. A frame in one of profctl's own libraries has a NULL location. */
	GHashTable *locations;
	GHashTable *stacks;
};

static inline void journal_mark_start(struct journal_reader *journal, uint32_t ref)
{
	journal->starts[ref / JOURNAL_ALIGNMENT / 8] |= 1U << ref / JOURNAL_ALIGNMENT % 8;
}

static inline bool journal_is_start(const struct journal_reader *journal, uint32_t ref)
{
	return ref < journal->size && !(ref % JOURNAL_ALIGNMENT) &&
	       journal->starts[ref / JOURNAL_ALIGNMENT / 8] & 1U << ref / JOURNAL_ALIGNMENT % 8;
}

/* Gives each frame a location with names. */
void collect_name_frames(GPtrArray *journals, struct profile *profile);

/* Has the collectors examine the files of code that the journals list, or else the command's. */
void collect_survey_objects(GPtrArray *journals, const struct outcome *outcome,
			    struct losses *losses);

/* Finds the processes whose events are missing or cut short, and passes on their own warnings. */
void collect_check_processes(GPtrArray *journals, const struct outcome *outcome,
			     struct losses *losses, struct profile *profile);

#endif
