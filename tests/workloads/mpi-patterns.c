// SPDX-License-Identifier: MIT
/*
 * Usage: mpi-patterns PATTERN COUNT
 *
 *	reduce, ring, chain   rank 2 works for COUNT ms of CPU time, and the others wait for it
 *	sleep                 the same in a barrier, but it sleeps
 *	threads               in each rank, 4 threads send it COUNT messages of as many bytes as their number
 *	cost                  prints the nanoseconds of each kind of call, the least of 9 times COUNT
 *	crash                 rank 0 sends itself COUNT messages, and is killed
 */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SLOW_RANK 2
#define STEPS 4
#define THREADS 4
#define TRIES 9
#define WORLD MPI_COMM_WORLD

static int me, size, count;
static char out[4096], in[2][4096];

static double milliseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static __attribute__((noinline)) void refine_mesh(void)
{
	double end = milliseconds(CLOCK_THREAD_CPUTIME_ID) + (double)count / STEPS;

	while (milliseconds(CLOCK_THREAD_CPUTIME_ID) < end) {
		for (volatile int i = 0; i < 100000; i++)
			continue;
	}
}

static __attribute__((noinline)) void exchange_halos(void)
{
	MPI_Request requests[4];
	MPI_Status statuses[4];

	for (int side = 0; side < 2; side++) {
		int peer = (me + (side ? 1 : size - 1)) % size;

		MPI_Irecv(in[side], sizeof(out), MPI_CHAR, peer, side, WORLD, &requests[side]);
		MPI_Isend(out, side ? 4096 : 100, MPI_CHAR, peer, !side, WORLD,
			  &requests[2 + side]);
	}
	MPI_Waitall(4, requests, statuses);
}

static void pass_along(void)
{
	if (me != SLOW_RANK)
		MPI_Recv(in, 1, MPI_CHAR, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
	if ((me + 1) % size != SLOW_RANK)
		MPI_Send(out, 1, MPI_CHAR, (me + 1) % size, 0, WORLD);
}

static void step(const char *pattern)
{
	if (me == SLOW_RANK && !strcmp(pattern, "sleep"))
		usleep(count * 1000 / STEPS);
	else if (me == SLOW_RANK)
		refine_mesh();
	if (!strcmp(pattern, "ring"))
		exchange_halos();
	else if (!strcmp(pattern, "chain"))
		pass_along();
	else
		MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
}

static void send_to_self(MPI_Comm communicator, int rank, int bytes)
{
	char buffer[THREADS];
	MPI_Request requests[2];
	MPI_Status statuses[2];

	MPI_Irecv(buffer, THREADS, MPI_CHAR, rank, bytes, communicator, &requests[0]);
	MPI_Isend(out, bytes, MPI_CHAR, rank, bytes, communicator, &requests[1]);
	MPI_Waitall(2, requests, statuses);
}

static void *send_from_thread(void *number)
{
	for (int i = 0; i < count; i++)
		send_to_self(WORLD, me, (int)(long)number);
	return NULL;
}

static void run_threads(void)
{
	pthread_t threads[THREADS];

	for (long i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, send_from_thread, (void *)(i + 1));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

#define TIME(name, calls, statement)                                                \
	do {                                                                        \
		double least = 1e9;                                                 \
		for (int try = 0; try < TRIES; try++) {                             \
			double start = milliseconds(CLOCK_THREAD_CPUTIME_ID), took; \
			for (int i = 0; i < count; i++)                             \
				statement;                                          \
			took = milliseconds(CLOCK_THREAD_CPUTIME_ID) - start;       \
			least = took < least ? took : least;                        \
		}                                                                   \
		printf("%s %.1f\n", name, least * 1e6 / count / (calls));           \
	} while (0)

static void time_calls(void)
{
	MPI_Comm copy;

	MPI_Comm_dup(WORLD, &copy);
	TIME("sendrecv", 1,
	     MPI_Sendrecv(out, 8, MPI_CHAR, me, 0, in, 8, MPI_CHAR, me, 0, WORLD,
			  MPI_STATUS_IGNORE));
	TIME("nonblocking", 3, send_to_self(copy, me, 1));
	TIME("allreduce", 1, MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, copy));
}

int main(int argc, char **argv)
{
	const char *pattern = argv[1];
	int level;

	count = (int)strtol(argv[2], NULL, 10);
	MPI_Init_thread(NULL, NULL,
			strcmp(pattern, "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE,
			&level);
	MPI_Comm_rank(WORLD, &me);
	MPI_Comm_size(WORLD, &size);
	if (!strcmp(pattern, "threads")) {
		run_threads();
	} else if (!strcmp(pattern, "cost")) {
		time_calls();
	} else if (!strcmp(pattern, "crash")) {
		send_from_thread((void *)1);
		raise(SIGKILL);
	} else {
		for (int i = 0; i < STEPS; i++)
			step(pattern);
	}
	return MPI_Finalize();
}
