/* SPDX-License-Identifier: MIT */
/* What the kernel itself has counted for a recording and its processes, as time(1) shows it. */
#ifndef PROFILE_STATS_H
#define PROFILE_STATS_H

#include "profile/profile.h"

/* Saved in files. */
enum stat_kind {
	STAT_WALL_NS,
	STAT_USER_NS,
	STAT_SYSTEM_NS,
	STAT_PEAK_BYTES,
	STAT_MINOR_FAULTS,
	STAT_MAJOR_FAULTS,
	STAT_VOLUNTARY_SWITCHES,
	STAT_INVOLUNTARY_SWITCHES,
	STAT_READ_BYTES,
	STAT_WRITTEN_BYTES,
	STAT_DISK_READ_BYTES,
	STAT_DISK_WRITTEN_BYTES,
	NR_STATS,
};

#define STAT_BIT(kind) (1U << (kind))
#define ALL_STATS (STAT_BIT(NR_STATS) - 1)

struct stats {
	/* 0 and "" for the recording as a whole. */
	uint32_t pid;
	const char *name;
	/* A STAT_BIT() for each of @values that is known. */
	uint32_t known;
	uint64_t values[NR_STATS];
	/* It is that of a command, from its start to its end. */
	bool is_whole_run;
};

/* The first that a profile is given are the recording's. */
void stats_add(struct profile *profile, const struct stats *stats);

/* Those of the recording, or NULL. */
const struct stats *stats_total(const struct profile *profile);

/* Of two peaks the greater counts. What either does not know is then not known. */
void stats_sum(struct stats *sum, const struct stats *more);

void stats_merge(struct profile *profile, const struct profile *other);

#endif
