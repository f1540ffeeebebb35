/* SPDX-License-Identifier: MIT */
/* This process's place in the job, and in each communicator. */
#ifndef MPI_WORLD_H
#define MPI_WORLD_H

#include "mpi/format.h"
#include "mpi/library.h"

/* A JOURNAL_MPI_GROUP, which all communicators of the same members share. It is never freed. */
struct group {
	struct journal_record record;
	uint64_t hash; /* the same in all members; 0 for an intercommunicator */
	int32_t own_rank;
	int32_t local_size;
	int32_t nr_peers; /* for an intercommunicator, the size of the other side */
	int32_t is_inter;
	/* Their ranks in the job, or MPI_NO_PEER. A count of the communicators so far follows. */
	int32_t peers[];
};

struct communicator {
	const struct group *group; /* NULL if there was no room for it */
	uint32_t serial; /* tells it from others of its group, alike in all members */
};

/* After MPI_Init() has returned. */
void world_join(void);
void world_leave(void);

/* NULL unless calls are being recorded, as they are not in the child of a fork. */
struct mpi_rank *world_rank(void);

/* @handle must be valid. */
struct communicator world_communicator(mpi_word handle);

/* Gives a serial number to one that has just been made. It may be MPI_COMM_NULL. */
void world_add_communicator(mpi_word handle);

static inline int32_t world_peer(struct communicator communicator, int rank)
{
	const struct group *group = communicator.group;

	return group && rank >= 0 && rank < group->nr_peers ? group->peers[rank] : MPI_NO_PEER;
}

/* As in struct mpi_message. */
uint64_t world_channel(struct communicator communicator, int tag);

#endif
