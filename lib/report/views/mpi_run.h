/* SPDX-License-Identifier: MIT */
/* The ranks of a profile put together: into jobs, and on one axis of time. */
#ifndef VIEWS_MPI_RUN_H
#define VIEWS_MPI_RUN_H

#include "formats/document.h"
#include "profile/ranks.h"

struct mpi_member {
	const struct rank *rank;
	unsigned int job; /* from 0 */
	int64_t shift_ns; /* from its own times to the common ones, which are never negative */
};

/* One rank's part in a series of collectives. */
struct mpi_part {
	const struct mpi_member *member;
	const struct rank_series *series;
};

/* A message of which both ends are known. */
struct mpi_link {
	const struct mpi_member *sender, *receiver;
	const struct rank_message *send, *receive;
};

struct mpi_run {
	struct mpi_member *members; /* by job, and then by number */
	unsigned int nr_members;
	unsigned int nr_jobs;
	uint64_t nr_started; /* ranks of those jobs, recorded or not */
	GPtrArray *gatherings; /* for each series, a GArray of the struct mpi_part of all members */
	GArray *links;

	unsigned int nr_clocks; /* beyond the one of each job's first member */
	unsigned int nr_unaligned; /* those of them that only the time of day places */
	uint64_t error_ns; /* the most by which one of the others may be off */
	uint64_t spread_ns; /* how far apart nine in ten barriers end, at most, once aligned */
};

/* @profile must outlive it. */
struct mpi_run *mpi_run_new(const struct profile *profile);
void mpi_run_free(struct mpi_run *run);

typedef struct mpi_run MpiRun;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MpiRun, mpi_run_free)

static inline int64_t mpi_common_time(const struct mpi_member *member, uint64_t ns)
{
	return member->shift_ns + (int64_t)ns;
}

/* For mpi_run_new(), once it has the gatherings and links. */
void mpi_clocks_align(struct mpi_run *run);

/* How they were aligned, and how well. It lasts as long as @document. */
const char *mpi_clocks_describe(const struct mpi_run *run, struct document *document);

#endif
