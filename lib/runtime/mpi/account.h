/* SPDX-License-Identifier: MIT */
/* Writing what calls did into the journal. Wherever a site is taken, NULL is fine. */
#ifndef MPI_ACCOUNT_H
#define MPI_ACCOUNT_H

#include "mpi/call.h"

/* Before the first call is counted. */
void account_setup(void);
bool account_has_timeline(void);

/* The site of @call with this peer, which becomes @call->site. */
struct mpi_site *account_site(struct call *call, int32_t peer);

/* These two count at a site of their own, which becomes @call->site. */
void account_send(struct call *call, int32_t peer, uint64_t channel, int64_t bytes);
void account_volume(struct call *call, struct volume volume);

/* A receive that @call has found complete. */
struct receipt {
	struct mpi_site *site; /* of the call that posted it */
	bool has_sent; /* that call also sent some bytes */
	struct communicator communicator;
	uint64_t posted_ns;
};

/* Returns the rank that it came from, or MPI_NO_PEER. */
int32_t account_receive(const struct call *call, const struct receipt *receipt,
			struct arrival arrival);

/* Adds a blocking collective to its series. */
void account_round(const struct call *call, const struct group *group, bool is_barrier);

/* Moves some of the call's time to @call->site. */
void account_share(struct call *call, uint64_t ns);

/* Last: counts the call itself, and what is left of its time. */
void account_call(struct call *call);

#endif
