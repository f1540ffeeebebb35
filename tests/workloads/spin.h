/* SPDX-License-Identifier: MIT */
/*
 * Spins that measure the time they really got, so that a test can compare ticks with the truth.
 *
 * A spin runs in laps of some microseconds, timed by the CPU's own counter. A lap that takes much
 * longer than the fastest was disturbed: by an interrupt, another task or a busy hypervisor. The
 * ticks of undisturbed laps belong to the spinning code. Those of the rest of its CPU time may be
 * there or in the kernel.
 *
 * Where $SPIN_LOG is the number of an open descriptor, each spin writes a line to it:
 *
 *	ASKED LEAST MOST PROGRAM/NAME
 *
 * It was asked to take so many milliseconds, and a profile should show between LEAST and MOST
 * microseconds. A descriptor, unlike a path, outlasts a change of user or of mounts.
 */
#ifndef WORKLOADS_SPIN_H
#define WORKLOADS_SPIN_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "busy.h"

#define SPIN_LOG "SPIN_LOG"
#define ROUNDS_PER_LAP 10000
/* A spin that is logged goes on until this share of its time was undisturbed, within a limit. */
#define LEAST_UNDISTURBED 0.5
#define MOST_OVERTIME 4
/* A shorter one does not: it warms up, or is one of many whose disturbances even out. */
#define SHORT_SPIN_MS 20

/* An inlined function would take the spinning function's ticks, in a profile that shows them. */
#define SPIN_HELPER __attribute__((noipa, unused))

struct laps {
	double start_ms;
	long long start_ns;
	/* These are in cycles. */
	unsigned long long start, fastest, longest, undisturbed;
};

/*
 * A busy host can hold a guest's timers back while its CPU runs on, which no lap shows. The late
 * interrupt then gives all of that time to the code that it finds, so a logged spin neither starts
 * nor ends meanwhile. The coarse clock tells: it is otherwise less than two of its steps behind.
 */
static SPIN_HELPER bool timers_are_late(void)
{
	long long now = now_ns();
	struct timespec step, coarse;

	clock_getres(CLOCK_MONOTONIC_COARSE, &step);
	clock_gettime(CLOCK_MONOTONIC_COARSE, &coarse);
	return now - (coarse.tv_sec * 1000000000LL + coarse.tv_nsec) > 2 * step.tv_nsec;
}

static SPIN_HELPER void start_laps(struct laps *laps)
{
	while (getenv(SPIN_LOG) && timers_are_late())
		;
	*laps = (struct laps){ .start_ms = thread_ms(), .start = read_cycles() };
	laps->start_ns = now_ns();
}

#define RUN_LAP(timing, statement)                          \
	do {                                                \
		unsigned long long cycles = read_cycles();  \
		struct laps *all = (timing);                \
                                                            \
		statement;                                  \
		cycles = read_cycles() - cycles;            \
		if (cycles < 3 * all->fastest)              \
			all->undisturbed += cycles;         \
		if (cycles < all->fastest || !all->fastest) \
			all->fastest = cycles;              \
		if (cycles > all->longest)                  \
			all->longest = cycles;              \
	} while (0)

#define PLAIN_LAP()                                                  \
	do {                                                         \
		for (int round = 0; round < ROUNDS_PER_LAP; round++) \
			asm volatile("");                            \
	} while (0)

static SPIN_HELPER double ms_of(const struct laps *laps, unsigned long long cycles)
{
	double wall_ms = (now_ns() - laps->start_ns) / 1e6;

	return wall_ms * cycles / (read_cycles() - laps->start);
}

/*
 * The count of cycles at which to ask the kernel again, or 0 once the spin is over. This is never
 * too late, and a spin makes few system calls.
 */
static SPIN_HELPER unsigned long long next_look(const struct laps *laps, long ms)
{
	double got = thread_ms() - laps->start_ms, left = ms - got;

	if (left <= 0 && ms >= SHORT_SPIN_MS && got < MOST_OVERTIME * ms && getenv(SPIN_LOG))
		left = timers_are_late() ? 1 :
					   LEAST_UNDISTURBED * ms - ms_of(laps, laps->undisturbed);
	return left > 0 ? read_cycles() + (unsigned long long)(left * CYCLES_PER_MS) : 0;
}

static SPIN_HELPER void write_spin(const char *name, long ms, double least, double most)
{
	const char *log = getenv(SPIN_LOG);
	char line[256];
	int length;

	if (!log)
		return;
	length = snprintf(line, sizeof(line), "%ld %ld %ld %.64s/%.64s\n", ms, (long)(least * 1000),
			  (long)(most * 1000), program_invocation_short_name, name);
	if (write(strtol(log, NULL, 10), line, ms ? length : 0) < 0 && ms)
		perror(SPIN_LOG);
}

/* Code that runs for the first time is slow, and would add to the total of the first spin. */
static inline void rehearse_logging(void)
{
	write_spin("", 0, 1, 1);
}

static SPIN_HELPER void log_laps(const struct laps *laps, const char *name, long ms)
{
	double undisturbed = ms_of(laps, laps->undisturbed), delay = ms_of(laps, laps->longest);
	double got = thread_ms() - laps->start_ms;

	/* Time in which another task ran delays no tick. */
	if (delay > got - undisturbed)
		delay = got - undisturbed;
	/*
	 * A late interrupt carries ticks into the code that runs next. And after a tick that was
	 * itself held up, the module rests for twice as long.
	 */
	write_spin(name, ms, undisturbed - 2 * delay, got + delay);
}

/* Repeats @statement for so many milliseconds of CPU time. */
#define SPIN_ON(name, milliseconds, statement)             \
	do {                                               \
		long asked = (milliseconds);               \
		unsigned long long look;                   \
		struct laps laps;                          \
                                                           \
		start_laps(&laps);                         \
		while ((look = next_look(&laps, asked))) { \
			do {                               \
				RUN_LAP(&laps, statement); \
			} while (read_cycles() < look);    \
		}                                          \
		log_laps(&laps, name, asked);              \
	} while (0)

/* Defines a function that spins for so many milliseconds of CPU time. */
#define DEFINE_SPIN(name)                           \
	static NOT_INLINED void name(long ms)       \
	{                                           \
		SPIN_ON(__func__, ms, PLAIN_LAP()); \
	}

#endif
