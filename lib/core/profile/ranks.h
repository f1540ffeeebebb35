/* SPDX-License-Identifier: MIT */
/*
 * What record --mpi keeps of each rank beside its samples: when it came to collectives and, with a
 * timeline, each call and message. A rank's times are by its own clock, so that ranks that were
 * recorded apart need only be put side by side. "views/mpi_run.h" aligns them.
 */
#ifndef PROFILE_RANKS_H
#define PROFILE_RANKS_H

#include "profile/profile.h"

/* No time of a rank is later, so that sums and differences of a few cannot overflow. */
#define RANK_MAX_NS (INT64_MAX / 64)
#define RANK_MAX_DATE_NS (INT64_MAX / 2)

/* Some calls in a row, which are the same ones in each member of the group. */
struct rank_round {
	uint64_t entry_ns; /* the mean of their starts */
	uint64_t total_ns;
};

/* As struct mpi_series in "mpi/format.h". */
struct rank_series {
	uint64_t group;
	const char *call;
	bool is_barrier;
	uint64_t calls;
	GArray *rounds; /* as many as rank_series_length() says */
};

struct rank_call {
	uint64_t start_ns;
	uint64_t duration_ns;
	const char *name;
	uint32_t tid;
};

/* One end of a message. The nth send and the nth receive between two ranks on a channel match. */
struct rank_message {
	uint64_t time_ns;
	uint64_t bytes;
	uint32_t channel;
	uint32_t peer;
	uint32_t tid;
};

struct rank {
	uint32_t number;
	uint32_t size; /* of its job */
	const char *library;
	const char *job; /* "" if the launcher gave it no name */
	const char *clock; /* the same for ranks that share one; "" if that is not known */
	/* The moment from which its times count: by its clock, and since the Unix epoch. */
	uint64_t origin_ns;
	uint64_t date_ns;
	uint64_t start_ns; /* when MPI_Init() returned */

	GArray *series;
	GArray *calls; /* by their start */
	GArray *sends;
	GArray *receives;
};

static inline struct rank *ranks_at(const struct profile *profile, unsigned int index)
{
	return profile->ranks->pdata[index];
}

/* Adds a rank with the numbers and texts of @like, and no series or events. */
struct rank *ranks_add(struct profile *profile, const struct rank *like);

/* The same for a series. Its rounds are the caller's to fill in. */
struct rank_series *ranks_add_series(struct profile *profile, struct rank *rank,
				     const struct rank_series *like);

/* How many rounds a series of so many calls has, and how many of the calls are in one of them. */
unsigned int rank_series_length(uint64_t calls);
uint64_t rank_round_calls(const struct rank_series *series, unsigned int round);
uint64_t rank_round_mean_ns(const struct rank_series *series, unsigned int round);

/* Their calls, sends and receives. */
size_t ranks_count_events(const struct profile *profile);

/* Warns if those are too many to be saved. */
void ranks_check_events(struct profile *profile);

/* Whether it is an MPI, one of its bindings, or the hooks of --mpi. */
bool mapping_is_mpi(const struct mapping *mapping);

/* Gives the label "rank" to all samples of the processes in @numbers, which maps pids to ranks. */
void ranks_label_samples(struct profile *profile, GHashTable *numbers);

/* For a merge, and for profile_free(). */
void ranks_copy(struct profile *to, const struct profile *from);
void ranks_free_rank(void *data);

#endif
