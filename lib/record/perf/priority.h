/* SPDX-License-Identifier: MIT */
/*
 * Beside hundreds of busy threads, an ordinary one waits seconds for its turn, and then gets too
 * little to keep up with their samples. These do nothing where the user may not raise priorities.
 */
#ifndef PERF_PRIORITY_H
#define PERF_PRIORITY_H

#include <stdbool.h>
#include <sys/types.h>

/* Makes the calling thread a real-time one of the lowest priority. Returns whether it is one now. */
bool priority_make_real_time(void);

/* Has the calling thread preempt ordinary ones when it wakes. Anyone may, from Linux 6.12 on. */
void priority_make_prompt(void);

/*
 * The nice value at which a thread gets, on the machine as it is now, what it gets at @usual among
 * a few others. It is no lower than that takes, so as not to stall threads that share its CPU.
 * It allocates nothing, and so waits for no lock that a starved thread may hold.
 */
int priority_among_crowd(int usual);

/* Of one thread; 0 is the caller. */
int priority_get(pid_t tid);
void priority_set(pid_t tid, int nice);

#endif
