// SPDX-License-Identifier: MIT
/*
 * Usage: mpi-calls FOLDER, with 4 ranks.
 *
 * Makes calls of every shape. Each rank writes what it should be charged for them to FOLDER/RANK,
 * as lines of "rank,call,calls,sent,received". The figures are worked out here, not asked of MPI.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define RANKS 4
#define MANY 40

/* GCC takes MPICH's MPI_STATUSES_IGNORE for an array without elements. */
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wstringop-overflow"

#define DO(sent, received, name, ...)                                         \
	do {                                                                  \
		name(__VA_ARGS__);                                            \
		fprintf(truth, "%d,%s,1,%d,%d\n", me, #name, sent, received); \
	} while (0)

#define WORLD MPI_COMM_WORLD
#define NO_STATUS MPI_STATUS_IGNORE
#define NO_TYPE MPI_DATATYPE_NULL

static FILE *truth;
static int me, next, previous;
static int out[4096], in[4096];

static const int rising[RANKS] = { 1, 2, 3, 4 };
static const int places[RANKS] = { 0, 16, 32, 48 };

static __attribute__((noinline)) void send_blocking(void)
{
	MPI_Datatype strided;

	/* 6 ints, spread over 12. */
	MPI_Type_vector(3, 2, 5, MPI_INT, &strided);
	MPI_Type_commit(&strided);
	if (me)
		DO(me * 24, 0, MPI_Send, out, me, strided, 0, me, WORLD);
	for (int i = 1; !me && i < RANKS; i++)
		DO(0, i * 24, MPI_Recv, in, 1000, MPI_INT, MPI_ANY_SOURCE, i, WORLD, NO_STATUS);
	MPI_Type_free(&strided);
	DO(0, 0, MPI_Send, out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD);
	DO(0, 0, MPI_Recv, in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, NO_STATUS);
	DO(4 * (me + 1), 4 * (previous + 1), MPI_Sendrecv, out, me + 1, MPI_INT, next, 0, in, 100,
	   MPI_INT, previous, 0, WORLD, NO_STATUS);
	DO(20, 20, MPI_Sendrecv_replace, in, 5, MPI_INT, next, 0, previous, 0, WORLD, NO_STATUS);
}

static void post_many(MPI_Request *requests)
{
	for (int i = 0; i < MANY; i++) {
		DO(0, i, MPI_Irecv, &in[100 * i], 100, MPI_CHAR, MPI_ANY_SOURCE, 10 + i, WORLD,
		   &requests[i]);
		DO(i, 0, MPI_Isend, out, i, MPI_CHAR, next, 10 + i, WORLD, &requests[MANY + i]);
	}
}

static void complete_in_all_ways(void)
{
	MPI_Request requests[2 * MANY];
	int indices[2 * MANY], count, flag;
	MPI_Status statuses[2 * MANY];

	post_many(requests);
	DO(0, 0, MPI_Waitall, 2 * MANY, requests, MPI_STATUSES_IGNORE);
	post_many(requests);
	for (int i = 0; i <= 2 * MANY; i++)
		DO(0, 0, MPI_Waitany, 2 * MANY, requests, &count, NO_STATUS);
	post_many(requests);
	for (count = 0; count != MPI_UNDEFINED;)
		DO(0, 0, MPI_Waitsome, 2 * MANY, requests, &count, indices, MPI_STATUSES_IGNORE);
	post_many(requests);
	for (count = 0; count != MPI_UNDEFINED;)
		DO(0, 0, MPI_Testsome, 2 * MANY, requests, &count, indices, statuses);
	post_many(requests);
	for (flag = 0; !flag;)
		DO(0, 0, MPI_Test, &requests[7], &flag, NO_STATUS);
	for (flag = 0; !flag;)
		DO(0, 0, MPI_Testany, 2 * MANY, requests, &count, &flag, NO_STATUS);
	for (flag = 0; !flag;)
		DO(0, 0, MPI_Testall, 2 * MANY, requests, &flag, statuses);

	DO(0, 0, MPI_Irecv, in, 100, MPI_INT, previous, 999, WORLD, requests);
	DO(0, 0, MPI_Cancel, requests);
	DO(0, 0, MPI_Wait, requests, NO_STATUS);
}

static void probe(void)
{
	MPI_Request requests[3];
	MPI_Message message;
	MPI_Status status;

	DO(28, 0, MPI_Issend, out, 7, MPI_INT, next, 5, WORLD, &requests[0]);
	DO(36, 0, MPI_Issend, out, 9, MPI_INT, next, 5, WORLD, &requests[1]);
	DO(0, 0, MPI_Probe, MPI_ANY_SOURCE, 5, WORLD, &status);
	if (status.MPI_SOURCE != previous)
		abort();
	DO(0, 0, MPI_Mprobe, MPI_ANY_SOURCE, 5, WORLD, &message, NO_STATUS);
	DO(0, 28, MPI_Mrecv, in, 100, MPI_INT, &message, NO_STATUS);
	DO(0, 0, MPI_Mprobe, previous, 5, WORLD, &message, NO_STATUS);
	DO(0, 36, MPI_Imrecv, in, 100, MPI_INT, &message, &requests[2]);
	DO(0, 0, MPI_Waitall, 3, requests, MPI_STATUSES_IGNORE);
}

static void persist(void)
{
	MPI_Request requests[2];

	DO(0, 0, MPI_Recv_init, in, 100, MPI_INT, MPI_ANY_SOURCE, 6, WORLD, &requests[0]);
	DO(0, 0, MPI_Send_init, out, 11, MPI_INT, next, 6, WORLD, &requests[1]);
	for (int i = 0; i < 3; i++) {
		DO(44, 44, MPI_Startall, 2, requests);
		DO(0, 0, MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);
	}
	DO(0, 44, MPI_Start, &requests[0]);
	DO(44, 0, MPI_Start, &requests[1]);
	/* The second time they are inactive. */
	for (int i = 0; i < 4; i++)
		DO(0, 0, MPI_Wait, &requests[i % 2], NO_STATUS);
	DO(0, 0, MPI_Request_free, &requests[0]);
	DO(0, 0, MPI_Request_free, &requests[1]);
}

/* Arguments that do not matter in a rank are invalid there. */
static void with_root(void)
{
	int own = 4 * rising[me];

	DO(me == 1 ? 40 : 0, me == 1 ? 0 : 40, MPI_Bcast, in, 10, MPI_INT, 1, WORLD);
	DO(12, me ? 0 : 12, MPI_Reduce, me ? out : MPI_IN_PLACE, in, 3, MPI_INT, MPI_SUM, 0, WORLD);
	if (me) {
		DO(8, 0, MPI_Gather, out, 2, MPI_INT, NULL, 77, NO_TYPE, 0, WORLD);
		DO(own, 0, MPI_Gatherv, out, rising[me], MPI_INT, NULL, NULL, NULL, NO_TYPE, 0,
		   WORLD);
		DO(0, 8, MPI_Scatter, NULL, 77, NO_TYPE, in, 2, MPI_INT, 0, WORLD);
		DO(0, own, MPI_Scatterv, NULL, NULL, NULL, NO_TYPE, in, rising[me], MPI_INT, 0,
		   WORLD);
	} else {
		DO(8, 32, MPI_Gather, MPI_IN_PLACE, 77, NO_TYPE, in, 2, MPI_INT, 0, WORLD);
		DO(4, 40, MPI_Gatherv, out, 1, MPI_INT, in, rising, places, MPI_INT, 0, WORLD);
		DO(32, 8, MPI_Scatter, out, 2, MPI_INT, in, 2, MPI_INT, 0, WORLD);
		DO(40, 4, MPI_Scatterv, out, rising, places, MPI_INT, MPI_IN_PLACE, 77, NO_TYPE, 0,
		   WORLD);
	}
}

static void among_all(void)
{
	const MPI_Datatype types[RANKS] = { MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE };
	const MPI_Datatype mine[RANKS] = { types[me], types[me], types[me], types[me] };
	const int same[RANKS] = { me + 1, me + 1, me + 1, me + 1 }, ones[RANKS] = { 1, 1, 1, 1 };
	int own = 4 * rising[me];
	MPI_Request request;

	/* More than a series has rounds. */
	for (int i = 0; i < 130; i++)
		DO(20, 20, MPI_Allreduce, MPI_IN_PLACE, in, 5, MPI_INT, MPI_MAX, WORLD);
	DO(8, 8, MPI_Scan, out, in, 2, MPI_INT, MPI_SUM, WORLD);
	DO(8, me ? 8 : 0, MPI_Exscan, out, in, 2, MPI_INT, MPI_SUM, WORLD);
	DO(40, own, MPI_Reduce_scatter, out, in, rising, MPI_INT, MPI_SUM, WORLD);
	DO(32, 8, MPI_Reduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM, WORLD);
	DO(12, 48, MPI_Allgather, out, 3, MPI_INT, in, 3, MPI_INT, WORLD);
	DO(own, 40, MPI_Allgatherv, MPI_IN_PLACE, 77, NO_TYPE, in, rising, places, MPI_INT, WORLD);
	DO(48, 48, MPI_Alltoall, MPI_IN_PLACE, 77, NO_TYPE, in, 3, MPI_INT, WORLD);
	DO(40, 4 * own, MPI_Alltoallv, out, rising, places, MPI_INT, in, same, places, MPI_INT,
	   WORLD);
	DO(15, 4 << me, MPI_Alltoallw, out, ones, places, types, in, ones, places, mine, WORLD);
	DO(own, 40, MPI_Iallgatherv, out, rising[me], MPI_INT, in, rising, places, MPI_INT, WORLD,
	   &request);
	DO(0, 0, MPI_Wait, &request, NO_STATUS);
	DO(0, 0, MPI_Barrier, WORLD);
}

/* The halves are ranks 2 and 0, and 3 and 1, in that order. */
static __attribute__((noinline)) void in_halves(void)
{
	int is_first = me >= 2, root = me % 2 ? 0 : is_first ? MPI_ROOT : MPI_PROC_NULL;
	MPI_Comm half, both;

	DO(0, 0, MPI_Comm_split, WORLD, me % 2, -me, &half);
	if (is_first)
		DO(1000, 0, MPI_Ssend, out, 250, MPI_INT, 1, 0, half);
	else
		DO(0, 1000, MPI_Recv, in, 999, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half,
		   NO_STATUS);
	DO(4, 8, MPI_Allgather, out, 1, MPI_INT, in, 1, MPI_INT, half);

	DO(0, 0, MPI_Intercomm_create, half, 0, WORLD, me % 2 ? 2 : 3, 7, &both);
	if (me == 2)
		DO(2000, 0, MPI_Ssend, out, 500, MPI_INT, 1, 0, both);
	else if (me == 1)
		DO(0, 2000, MPI_Recv, in, 999, MPI_INT, 0, 0, both, NO_STATUS);
	DO(me == 2 ? 24 : 0, me % 2 ? 24 : 0, MPI_Bcast, in, 6, MPI_INT, root, both);
	DO(me % 2 ? 8 : 0, me == 2 ? 16 : 0, MPI_Gather, out, 2, MPI_INT, in, 2, MPI_INT, root,
	   both);
	DO(0, 0, MPI_Comm_free, &both);
	DO(0, 0, MPI_Comm_free, &half);
}

static void among_neighbours(void)
{
	int neighbours = me % (RANKS - 1) ? 2 : 1;
	MPI_Comm line;

	DO(0, 0, MPI_Cart_create, WORLD, 1, (int[]){ RANKS }, (int[]){ 0 }, 0, &line);
	DO(12, 12 * neighbours, MPI_Neighbor_allgather, out, 3, MPI_INT, in, 3, MPI_INT, line);
	DO(8 * neighbours, 8 * neighbours, MPI_Neighbor_alltoall, out, 2, MPI_INT, in, 2, MPI_INT,
	   line);
	DO(0, 0, MPI_Comm_free, &line);
}

static void from_one_side(void)
{
	MPI_Win window;
	int *memory;

	DO(0, 0, MPI_Win_allocate, 4096, 4, MPI_INFO_NULL, WORLD, &memory, &window);
	DO(0, 0, MPI_Win_fence, 0, window);
	DO(28, 0, MPI_Put, out, 7, MPI_INT, next, 0, 7, MPI_INT, window);
	DO(0, 12, MPI_Get, in, 3, MPI_INT, next, 100, 3, MPI_INT, window);
	DO(4, 4, MPI_Fetch_and_op, out, in + 10, MPI_INT, next, 200, MPI_SUM, window);
	DO(0, 8, MPI_Get_accumulate, out, 2, MPI_INT, in + 20, 2, MPI_INT, next, 300, 2, MPI_INT,
	   MPI_NO_OP, window);
	DO(0, 0, MPI_Win_fence, 0, window);
	DO(0, 0, MPI_Win_free, &window);
}

/* The library makes collectives of its own for these, which are not the program's. */
static void use_file(const char *path)
{
	MPI_File file;

	DO(0, 0, MPI_File_open, WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
	MPI_File_set_size(file, 0);
	DO(40, 0, MPI_File_write_at_all, file, 40L * me, out, 10, MPI_INT, NO_STATUS);
	DO(0, 0, MPI_File_sync, file);
	DO(0, 0, MPI_Barrier, WORLD);
	DO(0, 60, MPI_File_read_at, file, 100, in, 1000, MPI_INT, NO_STATUS);
	DO(0, 0, MPI_File_close, &file);
}

static void use_mpi_4(void)
{
#if MPI_VERSION >= 4
	const MPI_Count counts[RANKS] = { 1, 2, 3, 4 };
	const MPI_Aint offsets[RANKS] = { 0, 16, 32, 48 };
	MPI_Request requests[2];

	DO(4 * (me + 1), 40, MPI_Allgatherv_c, out, me + 1, MPI_INT, in, counts, offsets, MPI_INT,
	   WORLD);
	DO(0, 0, MPI_Allreduce_init, out, in, 6, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, requests);
	for (int i = 0; i < 2; i++) {
		DO(24, 24, MPI_Start, requests);
		DO(0, 0, MPI_Wait, requests, NO_STATUS);
	}
	DO(0, 0, MPI_Request_free, requests);

	DO(12, 12, MPI_Isendrecv, out, 3, MPI_INT, me, 8, in, 3, MPI_INT, me, 8, WORLD, requests);
	DO(0, 0, MPI_Wait, requests, NO_STATUS);

	DO(0, 0, MPI_Psend_init, out, 2, 5, MPI_INT, me, 9, WORLD, MPI_INFO_NULL, &requests[0]);
	DO(0, 0, MPI_Precv_init, in, 2, 5, MPI_INT, me, 9, WORLD, MPI_INFO_NULL, &requests[1]);
	DO(40, 40, MPI_Startall, 2, requests);
	MPI_Pready_range(0, 1, requests[0]);
	DO(0, 0, MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);
	DO(0, 0, MPI_Request_free, &requests[0]);
	DO(0, 0, MPI_Request_free, &requests[1]);
#endif
}

int main(int argc, char **argv)
{
	char path[4096];

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &me);
	next = (me + 1) % RANKS;
	previous = (me + RANKS - 1) % RANKS;
	snprintf(path, sizeof(path), "%s/%d", argv[1], me);
	truth = fopen(path, "w");
	if (!truth)
		return 1;
	fprintf(truth, "%d,MPI_Init,1,0,0\n%d,MPI_Finalize,1,0,0\n", me, me);

	send_blocking();
	complete_in_all_ways();
	probe();
	persist();
	with_root();
	among_all();
	in_halves();
	among_neighbours();
	from_one_side();
	snprintf(path, sizeof(path), "%s/file", argv[1]);
	use_file(path);
	use_mpi_4();
	MPI_Finalize();
	return fclose(truth) != 0;
}
