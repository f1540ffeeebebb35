/* SPDX-License-Identifier: MIT */
/* A call in progress, and the steps that count it once it has returned. */
#ifndef MPI_CALL_H
#define MPI_CALL_H

#include <sched.h>

#include "mpi/world.h"

#define MAX_ARGUMENTS 13

/* How a call is counted. */
enum call_shape {
	SHAPE_PLAIN, /* only its time */
	SHAPE_INIT,
	SHAPE_FINALIZE,

	SHAPE_MESSAGE, /* sends one, receives one, or both */
	SHAPE_PROBE,
	SHAPE_MATCHED, /* receives what a probe has matched */
	SHAPE_START,
	SHAPE_FREE,
	SHAPE_COMPLETE,

	SHAPE_ONE_SIDED,
	SHAPE_ATOMIC,
	SHAPE_FILE_READ,
	SHAPE_FILE_WRITE,

	/* From here on they are collective. */
	SHAPE_EMPTY,
	SHAPE_BROADCAST,
	SHAPE_REDUCE,
	SHAPE_ALLREDUCE,
	SHAPE_EXSCAN,
	SHAPE_REDUCE_SCATTER,
	SHAPE_GATHER,
	SHAPE_SCATTER,
	SHAPE_ALLGATHER,
	SHAPE_ALLTOALL,
	SHAPE_NEIGHBOR_ALLGATHER,
	SHAPE_NEIGHBOR_ALLTOALL,
};

enum {
	CALL_LARGE = 1 << 0, /* its counts have 64 bits */
	CALL_PERSISTENT = 1 << 1, /* nothing moves until its request is started */
	CALL_BARRIER =
		1 << 2, /* no rank leaves before all have entered, unless its data are empty */
};

#define FIRST_LETTER 'A'

struct call_type {
	enum call_shape shape;
	unsigned int flags;
	const char *signature;
	/* By letter, the place of that argument from 1 on, or 0. Filled in by MPI_Init(). */
	uint8_t places['z' - FIRST_LETTER + 1];
};

struct call {
	enum mpi_call id;
	const struct call_type *type;
	mpi_word arguments[MAX_ARGUMENTS];
	uint64_t start_ns;
	uint64_t end_ns;
	uint32_t stack;

	/* Where it is counted, with the time that no other site has been given. May be NULL. */
	struct mpi_site *site;
	uint64_t given_ns;
	bool found_nothing; /* it is a test or a probe, and was in vain */

	/* The requests or the message as they were before the call, which overwrites them. */
	mpi_word *handles;
	mpi_word *peers; /* room for as many */
	int nr_handles;
	uint64_t requests_mark;
};

struct volume {
	int64_t sent;
	int64_t received;
};

/* These take a letter of "mpi/calls.def". */
static inline bool call_has(const struct call *call, char letter)
{
	return call->type->places[letter - FIRST_LETTER];
}

static inline mpi_word call_word(const struct call *call, char letter)
{
	return call->arguments[call->type->places[letter - FIRST_LETTER] - 1];
}

static inline int call_int(const struct call *call, char letter)
{
	return (int)call_word(call, letter);
}

static inline int64_t call_count(const struct call *call, char letter)
{
	return call->type->flags & CALL_LARGE ? (int64_t)call_word(call, letter) :
						call_int(call, letter);
}

static inline void *call_pointer(const struct call *call, char letter)
{
	return (void *)call_word(call, letter);
}

static inline int call_result(const struct call *call, char letter)
{
	return *(const int *)call_pointer(call, letter);
}

static inline mpi_word call_handle(const struct call *call, char letter)
{
	return library_handle(call_word(call, letter));
}

/* Not a lock of libc's, which --locks would take for the program's. It is never held across MPI. */
static inline void brief_lock(bool *is_held)
{
	while (__atomic_exchange_n(is_held, true, __ATOMIC_ACQUIRE))
		sched_yield();
}

static inline void brief_unlock(bool *is_held)
{
	__atomic_store_n(is_held, false, __ATOMIC_RELEASE);
}

/* For a call that has succeeded, by its shape. */
void messages_count(struct call *call);
void messages_count_probe(struct call *call);
void messages_count_matched(struct call *call);
void messages_count_start(struct call *call);
void messages_count_completion(struct call *call);
void collectives_count(struct call *call);

/* Forgets the requests that a call has freed without completing them, as one that failed may. */
void messages_drop_freed(struct call *call);

#endif
