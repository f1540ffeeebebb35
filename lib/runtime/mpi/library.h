/* SPDX-License-Identifier: MIT */
/*
 * The program's MPI, without its header. There are two binary interfaces: Open MPI's, whose handles
 * are pointers, and MPICH's, whose handles are ints. Either kind is passed in one machine word, and
 * so is every other argument of the calls that we record.
 */
#ifndef MPI_LIBRARY_H
#define MPI_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An argument. Only the low half of one that is an int is defined. */
typedef uintptr_t mpi_word;

/* Room for one result of either kind. */
union mpi_handle {
	uint32_t narrow;
	mpi_word wide;
};

#define MAX_STATUS_SIZE 24

/* The constants that differ, by their names in the standard. */
struct abi {
	bool has_wide_handles;
	size_t status_size;
	size_t source_offset; /* in a status; the tag follows it */
	int any_source, proc_null, root;
	int cart, graph;
	mpi_word in_place, status_ignore;
	mpi_word comm_world, comm_null, byte, no_op;
};

struct library {
	struct abi abi;
	const char *path;
	const char *version;
#define QUERY(name, ...) int (*name)(__VA_ARGS__);
#include "mpi/queries.def"
#undef QUERY
};

/* Filled in by library_identify(). */
extern struct library library;

/* The definition of @name that the program would have found without us, or NULL. */
void *library_find(const char *name);

/* Whether the MPI that has just started is of a known kind. Sets @path in either case. */
bool library_identify(void);

/* Whether @caller is in the MPI itself, which builds some calls from others. */
bool library_is_caller(const void *caller);

static inline mpi_word library_handle(mpi_word argument)
{
	return library.abi.has_wide_handles ? argument : (uint32_t)argument;
}

static inline mpi_word library_handle_at(const void *handles, size_t index)
{
	return library.abi.has_wide_handles ? ((const mpi_word *)handles)[index] :
					      ((const uint32_t *)handles)[index];
}

/* A type need not be valid if there are no elements of it. */
static inline int64_t library_bytes(int64_t count, mpi_word type)
{
	int64_t size = 0;

	if (count > 0)
		library.Type_size_x(type, &size);
	return size > 0 ? count * size : 0;
}

/* What a status says. */
struct arrival {
	int source; /* in its communicator; negative if nothing came */
	int tag;
	int64_t bytes;
};

static inline int library_source(const void *status)
{
	return *(const int *)((const char *)status + library.abi.source_offset);
}

struct arrival library_arrival(const void *status);
int64_t library_status_bytes(const void *status);

#endif
