/* SPDX-License-Identifier: MIT */
/* What --mpi keeps in a journal, and in a profile. Ranks are always those of MPI_COMM_WORLD. */
#ifndef MPI_FORMAT_H
#define MPI_FORMAT_H

#include "journal/format.h"

#define VALUE_MPI_TIME "mpi_time"
#define VALUE_MPI_CALLS "mpi_calls"
#define VALUE_MPI_BYTES "mpi_bytes" /* those sent or, by a call that sends none, those received */
#define VALUE_MPI_SENT "mpi_sent"
#define VALUE_MPI_RECEIVED "mpi_received"
#define VALUE_MPI_MESSAGES "mpi_messages" /* sent from point to point */

#define LABEL_MPI_CALL "mpi_call" /* text */
#define LABEL_PEER "peer" /* number: the rank at the other end */
#define LABEL_MESSAGE_SIZE "message_size" /* bytes, rounded up to a power of two */

enum {
	JOURNAL_MPI_RANK = JOURNAL_MPI_BASE,
	JOURNAL_MPI_UNKNOWN, /* a struct mpi_unknown */
	JOURNAL_MPI_SITE,
	JOURNAL_MPI_SERIES,
	JOURNAL_MPI_SLICE,
	JOURNAL_MPI_SEND, /* these two are a struct mpi_message */
	JOURNAL_MPI_RECEIVE,
	JOURNAL_MPI_GROUP, /* for the writer's own use */
};

enum mpi_call {
#define CALL(name, shape, flags, signature) MPI_CALL_##name,
#include "mpi/calls.def"
#undef CALL
	NR_MPI_CALLS
};

static inline const char *mpi_call_name(enum mpi_call call)
{
	static const char *const names[] = {
#define CALL(name, shape, flags, signature) "MPI_" #name,
#include "mpi/calls.def"
#undef CALL
	};

	return names[call];
}

struct mpi_rank {
	struct journal_record record;
	uint32_t number;
	uint32_t size; /* of the job */
	/* Texts. */
	uint32_t library;
	uint32_t job; /* what the launcher calls it, or "" */
	uint32_t clock; /* the same for ranks that share CLOCK_MONOTONIC; "" if not known */
	uint32_t unused;
	/* One moment, in CLOCK_MONOTONIC and since the Unix epoch. */
	uint64_t origin_ns;
	uint64_t date_ns;
	int64_t unlogged; /* events past the cap */
};

/* The process started an MPI whose handles and constants are not known. */
struct mpi_unknown {
	struct journal_record record;
	uint32_t library; /* a text: its path */
};

#define MPI_NO_PEER (-1)

/* The size classes of sites. The one after MPI_SIZE_EMPTY is 1 byte, and each doubles the last. */
#define MPI_NO_MESSAGE 0
#define MPI_SIZE_EMPTY 1
#define MPI_SIZE_LARGEST 64

struct mpi_site {
	struct journal_record record;
	struct mpi_key {
		uint32_t stack;
		uint32_t thread;
		int32_t peer;
		uint16_t call; /* enum mpi_call */
		uint16_t size_class;
	} key;
	int64_t calls;
	int64_t ns;
	int64_t messages;
	int64_t sent;
	int64_t received; /* by calls that sent nothing */
	int64_t exchanged; /* received by calls that also sent */
};

#define MPI_ROUNDS 128

/*
 * The blocking collectives of one name among one group of ranks. All of those make them in the same
 * order, so that a round stands for the same calls in each. A round is one call at first; whenever
 * the rounds are used up, neighbours are joined.
 */
struct mpi_series {
	struct journal_record record;
	struct mpi_series_key {
		uint64_t group;
		uint32_t call; /* enum mpi_call */
		uint32_t is_barrier; /* no rank can leave before all have entered */
	} key;
	uint64_t calls;
	struct mpi_round {
		double entries_ns; /* the sum of their starts, each from the rank's origin */
		uint64_t total_ns;
	} rounds[MPI_ROUNDS];
};

/* How many calls each round but the last stands for. */
static inline uint64_t mpi_round_width(uint64_t calls)
{
	return calls <= MPI_ROUNDS ? 1 : 1ULL << (64 - __builtin_clzll((calls - 1) / MPI_ROUNDS));
}

/* The rest is only for a timeline. Times are CLOCK_MONOTONIC. */
struct mpi_slice {
	struct journal_record record;
	uint32_t thread; /* a JOURNAL_THREAD */
	uint32_t call; /* enum mpi_call */
	uint64_t start_ns;
	uint64_t end_ns;
};

/* One end of a message. Within a channel, receives match sends in the order of their posting. */
struct mpi_message {
	struct journal_record record;
	uint32_t thread; /* a JOURNAL_THREAD */
	int32_t peer;
	uint64_t channel; /* stands for the communicator and the tag */
	uint64_t posted_ns;
	uint64_t time_ns; /* when the send began, or the receive was seen to be complete */
	uint64_t bytes;
};

#endif
