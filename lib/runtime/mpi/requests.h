/* SPDX-License-Identifier: MIT */
/* The requests that are under way, and the messages that probes have matched, by their handles. */
#ifndef MPI_REQUESTS_H
#define MPI_REQUESTS_H

#include "mpi/account.h"

struct request {
	bool sends, receives, is_collective;
	bool is_persistent;
	bool is_active; /* a persistent one is only from its start to its completion */
	int32_t destination; /* in the job, or MPI_NO_PEER; likewise the source */
	int32_t source;
	uint64_t channel; /* of the send */
	struct volume volume; /* of the send, or of the collective */
	struct receipt receipt;
	/* MPICH leaves the status of MPI_Isendrecv() undefined, so there what was asked for counts. */
	bool lacks_status;
	struct arrival asked;
};

void requests_add(mpi_word handle, const struct request *request);

/*
 * As soon as MPI has freed a request, another thread may be given the same handle. So a call takes
 * a mark before it goes into MPI, and finds only what was added before that.
 */
uint64_t requests_mark(void);

/* Moves it out of the table. False if it is not known. */
bool requests_take(mpi_word handle, uint64_t mark, struct request *request);

#endif
